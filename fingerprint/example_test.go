package fingerprint_test

import (
	"fmt"

	"github.com/tbrun/tbrun/fingerprint"
)

func Example() {
	narrow := fingerprint.Of(map[string]uint8{"base": 0, "size": 64})
	wide := fingerprint.Of(map[string]uint64{"size": 64, "base": 0})
	fmt.Println(narrow == wide, narrow == fingerprint.Of(map[string]uint8{"base": 0, "size": 65}))
	// Output: true false
}
