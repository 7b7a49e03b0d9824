package firmware_test

import (
	"fmt"
	"log"

	"github.com/tbrun/tbrun/firmware"
)

func Example() {
	image, err := firmware.Parse([]byte(":0401000013000000E8\n:00000001FF\n"))
	if err != nil {
		log.Fatal(err)
	}
	for _, segment := range image.Segments {
		fmt.Printf("%#x: % x\n", segment.Address, segment.Data)
	}
	// Output: 0x100: 13 00 00 00
}
