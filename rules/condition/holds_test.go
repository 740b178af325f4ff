package condition_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/turnout-edge/turnout/rules/condition"
)

// shapes lists conditions that become closures, with visits for which each holds and for which it does not.
var shapes = []struct {
	source     string
	holds, not []string
}{
	{`true`, []string{""}, nil},
	{`false`, nil, []string{""}},
	{`bot`, []string{"bot=true"}, []string{"bot=false"}},
	{`bot == false`, []string{"bot=false"}, []string{"bot=true"}},
	{`!(not bot)`, []string{"bot=true"}, []string{"bot=false"}},
	{`os == "ios"`, []string{"os=ios"}, []string{"os=android", ""}},
	{`"ios" != os`, []string{"os=android", ""}, []string{"os=ios"}},
	{`os in phones`, []string{"os=ios", "os=android"}, []string{""}},
	{`os not in ["ios", ""]`, []string{"os=android"}, []string{"os=ios", ""}},
	{`hour < 9`, []string{"hour=8"}, []string{"hour=9", "hour=10"}},
	{`hour <= 9`, []string{"hour=8", "hour=9"}, []string{"hour=10"}},
	{`hour > 9`, []string{"hour=10"}, []string{"hour=8", "hour=9"}},
	{`hour >= 9`, []string{"hour=9", "hour=10"}, []string{"hour=8"}},
	{`9 < hour`, []string{"hour=10"}, []string{"hour=8", "hour=9"}},
	{`9 >= hour`, []string{"hour=8", "hour=9"}, []string{"hour=10"}},
	{`hour in 9..17`, []string{"hour=9", "hour=17"}, []string{"hour=8", "hour=18"}},
	{`hour in [1, 3]`, []string{"hour=1", "hour=3"}, []string{"hour=2"}},
	{`now < "2030-01-01"`, []string{"now=2029-12-31T21:59:59Z"}, []string{"now=2029-12-31T22:00:00Z"}},
	{`referrer < "m"`, []string{"referrer=l", ""}, []string{"referrer=m", "referrer=n"}},
	{`referrer <= "m"`, []string{"referrer=l", "referrer=m"}, []string{"referrer=ma"}},
	{`referrer startsWith "ab"`, []string{"referrer=abc"}, []string{"referrer=cab"}},
	{`referrer endsWith "ab"`, []string{"referrer=cab"}, []string{"referrer=abc"}},
	{`referrer contains "ab"`, []string{"referrer=cabc"}, []string{"referrer=ba"}},
	{
		`in_domain(referrer, list("news-sites"))`,
		[]string{"referrer=a.example", "referrer=www.m.b.example"},
		[]string{"referrer=aa.example", "referrer=a.example.org", "referrer=example", ""},
	},
	{`ip in ["10.0.0.0/8"]`, []string{"ip=10.255.0.1"}, []string{"ip=11.0.0.0", "ip=::1", ""}},
	{`ip != "::ffff:192.0.2.1"`, []string{"ip=192.0.2.2", ""}, []string{"ip=192.0.2.1"}},
	{
		`ip in offices`,
		[]string{"ip=10.6.9.9", "ip=10.7.0.255", "ip=192.0.2.7", "ip=2001:db8::1"},
		[]string{"ip=10.7.1.0", "ip=192.0.2.8", "ip=2001:db8:1::1", ""},
	},
	{`query("id") in letters`, []string{"query.id=a", "query.id=j"}, []string{"query.id=k", "cookie.id=a"}},
	{`has_query("id")`, []string{"query.id=", "query.id=1"}, []string{"query.ID=1"}},
	{`header("X-Beta") == "1"`, []string{"header.x-beta=1"}, []string{"header.x-beta=2", ""}},
	{`cookie("Plan") == "pro"`, []string{"cookie.Plan=pro"}, []string{"cookie.plan=pro"}},
	{
		`bot || os == "ios" && hour < 9`,
		[]string{"bot=true hour=12", "os=ios hour=8"},
		[]string{"os=ios hour=9", "os=android hour=8"},
	},
}

func usesVM(n *condition.Node) bool {
	return n.Op == condition.Opaque || slices.ContainsFunc(n.Kids, usesVM)
}

func TestClosuresAndTheVMGiveTheRightResult(t *testing.T) {
	for _, shape := range shapes {
		t.Run(shape.source, func(t *testing.T) {
			closures := compile(t, shape.source)
			// No closure is made for ?:, so the VM runs all that is inside it.
			vm := compile(t, "("+shape.source+") ? true : false")
			if usesVM(closures.Node) || !usesVM(vm.Node) {
				t.Fatal("want one condition made of closures, and one run by the VM")
			}
			for name, cond := range map[string]*condition.Condition{"closures": closures, "VM": vm} {
				for _, words := range slices.Concat(shape.holds, shape.not) {
					v := newVisit(words)
					want := slices.Contains(shape.holds, words)
					if got := cond.Holds(&v.env); got != want || v.env.Err != nil {
						t.Errorf("%s for %q: got %v (error %v), want %v", name, words, got, v.env.Err, want)
					}
				}
			}
		})
	}
}

func TestTheVMSeesTheTimeInTheLinksZone(t *testing.T) {
	v := newVisit("now=2030-01-01T10:00:00Z")
	if !compile(t, `now.Hour() == 12`).Holds(&v.env) {
		t.Errorf("10:00 UTC is not 12:00 two hours east (error %v)", v.env.Err)
	}
}

func TestVariablesAreResolvedOnceAndOnlyWhenNeeded(t *testing.T) {
	cond := compile(t, `os == "android" && bot || os == "ios" || hour > 3`)
	v := newVisit("os=ios")
	cond.Holds(&v.env)
	cond.Explain(&v.env)
	if !slices.Equal(v.resolved, []string{"os"}) {
		t.Errorf("resolved %v, want only os", v.resolved)
	}
	if want := uint64(0b11001); cond.Slots != want {
		t.Errorf("Slots is %b, want %b", cond.Slots, want)
	}
}

func TestAPinnedValueStays(t *testing.T) {
	var env condition.Env
	env.Set(4, condition.Value{Num: 7})
	env.Set(4, condition.Value{Num: 8})
	if !compile(t, `hour == 7`).Holds(&env) {
		t.Error("the second value replaced the first")
	}
}

func TestAFailureCanBeLoggedWithoutTheVisitorsText(t *testing.T) {
	v := newVisit("query.n=private")
	compile(t, `int(query("n")) > 3`).Holds(&v.env)
	failure, ok := errors.AsType[condition.RunError](v.env.Err)
	if !ok {
		t.Fatalf("got %v, want a RunError", v.env.Err)
	}
	if got, want := failure.Redacted(), `int(query("n")) > 3 failed`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if !strings.Contains(failure.Error(), "private") {
		t.Errorf("%q does not name the cause", failure.Error())
	}
}

func TestExplain(t *testing.T) {
	for _, c := range []struct{ source, visit, want string }{
		{`true`, "", `always`},
		{`false`, "", `never holds`},
		{`os == "ios"`, "os=ios", `os is "ios"`},
		{`os == "ios"`, "", `needs os == "ios", but os is unknown`},
		{`os == "ios" && hour in 9..17`, "os=ios hour=9", `os is "ios", hour is 9`},
		{`os == "ios" && hour in 9..17`, "os=ios hour=18", `needs hour <= 17, but hour is 18`},
		{`bot || hour > 3`, "bot=true", `bot is true`},
		{`bot || hour > 3`, "hour=2", `needs bot || hour > 3, but bot is false, hour is 2`},
		{`!(bot || hour > 3)`, "hour=4", `needs !bot && hour <= 3, but bot is false, hour is 4`},
		{`len(referrer) > 3`, "referrer=ab", `needs len(referrer) > 3, but referrer is "ab"`},
		{
			`query("q") in letters`, "query.q=z",
			`needs query("q") in ["a", "b", "c", "d", "e", "f", "g", "h", and 2 more], but query("q") is "z"`,
		},
	} {
		if got := compile(t, c.source).Explain(&newVisit(c.visit).env); got != c.want {
			t.Errorf("%s for %q:\n got %s\nwant %s", c.source, c.visit, got, c.want)
		}
	}
}
