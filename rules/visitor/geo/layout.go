package geo

import (
	"fmt"
	"net/netip"
	"strings"

	"github.com/oschwald/geoip2-golang/v2"
	"github.com/oschwald/maxminddb-golang/v2"

	"github.com/turnout-edge/turnout/rules/visitor/country"
)

// layout is one vendor's way of writing a place into a record.
type layout struct {
	// decode gives the zero Place for a damaged record.
	decode    func(netip.Addr, maxminddb.Result) Place
	hasCities bool
}

// sampleSize is how many networks are read to learn what a database holds.
const sampleSize = 1000

func detectLayout(data []byte, reader *maxminddb.Reader) (layout, error) {
	kind := reader.Metadata.DatabaseType
	found := layout{decode: decodeFlat}
	if maxmind, err := geoip2.OpenBytes(data); err == nil {
		found.decode = func(addr netip.Addr, _ maxminddb.Result) Place { return decodeMaxMind(maxmind, addr) }
		found.hasCities = !strings.Contains(kind, "Country")
	}
	hasCountries, sampled := false, 0
	for result := range reader.Networks() {
		if err := result.Err(); err != nil {
			return layout{}, fmt.Errorf("the database is damaged; download it again: %w", err)
		}
		place := found.decode(result.Prefix().Addr(), result)
		hasCountries = hasCountries || place.Country != ""
		found.hasCities = found.hasCities || place.City != ""
		sampled++
		if sampled == sampleSize {
			break
		}
	}
	if !hasCountries {
		return layout{}, fmt.Errorf(
			"found no countries in this %q database; use a country or city database, such as GeoLite2-City", kind)
	}
	return found, nil
}

func decodeMaxMind(reader *geoip2.Reader, addr netip.Addr) Place {
	city, err := reader.City(addr) // country databases answer this too
	if err != nil {
		return Place{}
	}
	var region string
	if len(city.Subdivisions) > 0 {
		region = city.Subdivisions[0].ISOCode
	}
	return newPlace(city.Country.ISOCode, city.Continent.Code, region, city.City.Names.English)
}

// decodeFlat reads the records of IPinfo and ip-location-db. IPinfo's older
// files hold codes under "country" and "continent", its newer ones names.
func decodeFlat(_ netip.Addr, result maxminddb.Result) Place {
	code := func(keys ...string) string {
		for _, key := range keys {
			if text := field(result, key); len(text) == 2 {
				return text
			}
		}
		return ""
	}
	return newPlace(code("country_code", "country"), code("continent_code", "continent"),
		field(result, "region_code"), field(result, "city"))
}

func field(result maxminddb.Result, key string) string {
	var text string
	if err := result.DecodePath(&text, key); err != nil {
		return ""
	}
	return text
}

// newPlace drops codes that stand for no country, such as ZZ, and takes the
// continent from the country so that all databases agree on it.
func newPlace(code, ownContinent, region, city string) Place {
	continent := country.Continent(code)
	if continent == "" {
		return Place{Continent: ownContinent}
	}
	place := Place{Country: code, Continent: continent, City: city}
	if region != "" {
		place.Subdivision = code + "-" + region
	}
	return place
}
