package cache_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/turnout-edge/turnout/cache"
	"github.com/turnout-edge/turnout/origin"
	"github.com/turnout-edge/turnout/rules"
)

// fixed is an origin whose one link never changes.
type fixed struct{}

func (fixed) GetLink(_ context.Context, key origin.Key) (origin.Snapshot, error) {
	snapshot := origin.Snapshot{Epoch: "only", AsOf: 1}
	if key == (origin.Key{Slug: "docs"}) {
		snapshot.Links = []origin.Stored{{Slug: "docs", Spec: []byte(`{"to": "https://example.com/docs"}`)}}
	}
	return snapshot, nil
}

func (fixed) Changes(context.Context, origin.Poll) (origin.Page, error) {
	return origin.Page{Epoch: "only", Head: 1}, nil
}

// A plugin can put its own store behind the cache.
func Example() {
	ctx := context.Background()
	compiler, _ := rules.NewCompiler()
	links, err := cache.Open(ctx, cache.Options{Source: fixed{}, Feed: fixed{}, Compiler: compiler})
	if err != nil {
		log.Fatal(err)
	}
	for range 2 {
		decision, tier := links.Decide(compiler.NewEvaluator(), &rules.Request{Path: "/docs", Now: time.Now()})
		fmt.Println(decision.Location, "from", tier)
	}
	if err := links.Close(ctx); err != nil {
		log.Fatal(err)
	}
	// Output:
	// https://example.com/docs from origin
	// https://example.com/docs from l1
}
