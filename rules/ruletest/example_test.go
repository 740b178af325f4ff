package ruletest_test

import (
	"fmt"

	"github.com/turnout-edge/turnout/rules/linkfile"
	"github.com/turnout-edge/turnout/rules/ruletest"
)

func ExampleRun() {
	set, _ := linkfile.Loader{}.Parse("links.yaml", []byte(`
links:
  app:
    to: /web
    rules: [{name: ios, when: {os: ios}, to: /store}]
    tests: [{given: {os: android}, expect: /store}]`))
	for _, result := range ruletest.Run(set.Compiler, set.Table, set.Tests) {
		fmt.Print(result.Failure())
	}
	// Output:
	// to       expected  /store
	//          got       /web
	// link app
	//   missed   ios      needs os == "ios", but os is "android"
	//   matched  default  no rule matched
}
