package tbrun_test

import (
	"fmt"
	"strings"

	"github.com/tbrun/tbrun"
)

func Example() {
	mod, _ := tbrun.Source.ReadFile("go.mod")
	first, _, _ := strings.Cut(string(mod), "\n")
	fmt.Println(first)
	// Output: module github.com/tbrun/tbrun
}
