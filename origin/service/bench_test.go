package service

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/turnout-edge/turnout/internal/testkit/workload"
	"github.com/turnout-edge/turnout/origin/store"
	"github.com/turnout-edge/turnout/rules/linkfile"
)

// BenchmarkCompile measures the origin's own work for each link of an apply.
func BenchmarkCompile(b *testing.B) {
	set, err := linkfile.Loader{KeepSpecs: true}.Parse("links.yaml", workload.SixRules(0, 1))
	if err != nil {
		b.Fatal(err)
	}
	spec, err := json.Marshal(set.Entries[0].Spec)
	if err != nil {
		b.Fatal(err)
	}
	s := &Service{Options: Options{Compiler: set.Compiler}}
	for _, verbatim := range []bool{false, true} {
		b.Run(fmt.Sprint("verbatim=", verbatim), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, problems := s.compile(store.ID{Slug: "a"}, spec, verbatim, nil); problems != nil {
					b.Fatal(problems)
				}
			}
		})
	}
}
