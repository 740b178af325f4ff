package geo

import (
	"math/rand/v2"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func testData(tb testing.TB, name string) []byte {
	tb.Helper()
	folder := os.Getenv("TURNOUT_TEST_DATA")
	if folder == "" {
		tb.Skip("TURNOUT_TEST_DATA is not set")
	}
	data, err := os.ReadFile(filepath.Join(folder, "data", "geo", name))
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func mustParse(tb testing.TB, data []byte) *DB {
	tb.Helper()
	db, err := Parse(data)
	if err != nil {
		tb.Fatal(err)
	}
	return db
}

func mustEmbedded(tb testing.TB) *DB {
	tb.Helper()
	db, err := Embedded()
	if err != nil {
		tb.Fatal(err)
	}
	return db
}

func randomAddresses(n int) []netip.Addr {
	source := rand.New(rand.NewPCG(1, 2))
	addrs := make([]netip.Addr, n)
	for i := range addrs {
		bits := source.Uint32()
		addrs[i] = netip.AddrFrom4([4]byte{byte(bits), byte(bits >> 8), byte(bits >> 16), byte(bits >> 24)})
	}
	return addrs
}

func expectPlace(t *testing.T, db *DB, addr netip.Addr, want Place) {
	t.Helper()
	for _, state := range []string{"cold", "warm"} {
		if got := db.Lookup(addr); got != want {
			t.Errorf("%s Lookup(%s) = %+v, want %+v", state, addr, got, want)
		}
	}
	if allocs := testing.AllocsPerRun(10, func() { db.Lookup(addr) }); allocs != 0 {
		t.Errorf("warm Lookup(%s) allocates %v times", addr, allocs)
	}
}

func TestEmbedded(t *testing.T) {
	db := mustEmbedded(t)
	if db.HasCities() || !db.Built().Equal(EmbeddedDate()) || db.Built().Year() < 2026 {
		t.Errorf("HasCities() = %v, Built() = %v, EmbeddedDate() = %v", db.HasCities(), db.Built(), EmbeddedDate())
	}
	britain := Place{Country: "GB", Continent: "EU"}
	for addr, want := range map[string]Place{
		"81.2.69.142": britain, "::ffff:81.2.69.142": britain,
		"2001:200::1": {Country: "JP", Continent: "AS"},
		"127.0.0.1":   {}, "10.1.2.3": {}, "::1": {}, "fe80::1%eth0": {},
	} {
		expectPlace(t, db, netip.MustParseAddr(addr), want)
	}
	expectPlace(t, db, netip.Addr{}, Place{})
}

func TestMaxMindDatabases(t *testing.T) {
	rows := strings.Split(strings.TrimSpace(string(testData(t, "expected.tsv"))), "\n")[1:]
	for _, name := range []string{"GeoIP2-City", "GeoLite2-City", "GeoIP2-Country", "GeoLite2-Country"} {
		t.Run(name, func(t *testing.T) {
			db := mustParse(t, testData(t, name+"-Test.mmdb"))
			if db.HasCities() != strings.HasSuffix(name, "City") {
				t.Errorf("HasCities() = %v", db.HasCities())
			}
			for _, row := range rows {
				column := strings.Split(row, "\t")
				want := Place{Country: column[1], Continent: column[2]}
				if db.HasCities() && column[3] != "" {
					want.Subdivision, want.City = column[1]+"-"+column[3], column[4]
				}
				if strings.Contains(column[6], name) {
					expectPlace(t, db, netip.MustParseAddr(column[0]), want)
				}
			}
		})
	}
}

func TestFlatLayouts(t *testing.T) {
	canada := Place{Country: "CA", Continent: "NA"}
	for name, test := range map[string]struct {
		record []string
		want   Place
	}{
		"ip-location-db": {[]string{"country_code", "CA"}, canada},
		"IPinfo Lite":    {[]string{"country", "Canada", "country_code", "CA", "continent", "North America"}, canada},
		"IPinfo country": {[]string{"country", "CA", "country_name", "Canada"}, canada},
		"IPinfo city":    {[]string{"country", "CA", "region_code", "ON", "city", "Ottawa"}, Place{"CA", "NA", "CA-ON", "Ottawa"}},
	} {
		t.Run(name, func(t *testing.T) {
			db := mustParse(t, tinyDatabase(name, test.record...))
			expectPlace(t, db, netip.MustParseAddr("1.2.3.4"), test.want)
			expectPlace(t, db, netip.MustParseAddr("200.2.3.4"), Place{})
			if db.HasCities() != (test.want.City != "") {
				t.Errorf("HasCities() = %v", db.HasCities())
			}
			if got := db.Lookup(netip.MustParseAddr("2001:db8::1")); got != (Place{}) {
				t.Errorf("an IPv4 database placed an IPv6 address in %+v", got)
			}
		})
	}
}

func TestParseRefusesOtherFiles(t *testing.T) {
	for name, test := range map[string]struct {
		data []byte
		want string
	}{
		"empty":       {nil, "not a MaxMind DB"},
		"text":        {[]byte("<html>"), "not a MaxMind DB"},
		"cut short":   {tinyDatabase("x", "country_code", "CA")[:30], "not a MaxMind DB"},
		"MaxMind ASN": {tinyDatabase("GeoLite2-ASN", "name", "Example"), `no countries in this "GeoLite2-ASN"`},
		"other ASN":   {tinyDatabase("asn ipvAll", "name", "Example"), `no countries in this "asn ipvAll"`},
	} {
		if _, err := Parse(test.data); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want an error with %q", name, err, test.want)
		}
	}
}

func TestConcurrentLookupsSurviveEviction(t *testing.T) {
	roomy := mustEmbedded(t)
	cramped := &DB{reader: roomy.reader, layout: roomy.layout, records: make([]recordSet, 1)}
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for _, addr := range randomAddresses(2000) {
				if got, want := cramped.Lookup(addr), roomy.Lookup(addr); got != want {
					t.Errorf("Lookup(%s) = %+v, want %+v", addr, got, want)
				}
			}
		})
	}
	group.Wait()
}

func BenchmarkLookup(b *testing.B) {
	run := func(b *testing.B, db *DB, addrs ...netip.Addr) {
		b.ReportAllocs()
		for i := 0; b.Loop(); i++ {
			db.Lookup(addrs[i&(len(addrs)-1)])
		}
	}
	london := netip.MustParseAddr("81.2.69.142")
	b.Run("one", func(b *testing.B) { run(b, mustEmbedded(b), london) })
	b.Run("random", func(b *testing.B) { run(b, mustEmbedded(b), randomAddresses(1<<16)...) })
	b.Run("city", func(b *testing.B) { run(b, mustParse(b, testData(b, "GeoIP2-City-Test.mmdb")), london) })
}

func TestRememberedBlocksAgreeWithTheDatabase(t *testing.T) {
	db := mustEmbedded(t)
	for _, addr := range randomAddresses(200_000) { // about three in each block
		if got, want := db.Lookup(addr), db.recordOf(addr, db.reader.Lookup(addr)).place; got != want {
			t.Fatalf("%s is in %+v, want %+v", addr, got, want)
		}
	}
}
