package conversions

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestReadsWhatSpreadsheetsSave(t *testing.T) {
	const id = "0123456789abcdef0123456789abcdef"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().
		String("click_id\tvalue\r\n" + id + "\t1234.5\r\n")
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{
		"click_id,value\n@,1234.5",
		"\ufeffOrders in March\r\n\r\nValue (EUR);Name;Click ID\r\n1.234,50 €;M\xfcller;@\r\n;;\r\n",
		"sep=;\rclickId;value;\r'@;1 234,5;\r",
		"click_id,value\n\"=\"\"@\"\"\",\"$1,234.50\"\nclick_id,value\n,99\n",
		"click_id,value\n@,1.2345E+3\n@, $-  \n",
		"Order #,click_id,Total\n1,@,1000\n1,@,1000\n2,@,300\n2,,(65.50)\n",
		"click_id,Order Value (EUR)\n@,600\n@,600\n@,34.5\n",
		"click_id,Subtotal,conversion_value_usd\n@,1,1234.5\n",
		"click_id;value\n@;1'234.50 CHF\n",
		"click_id,value\n@\x00,￥１，２３４．５\n",
		utf16,
	} {
		list, err := Read("f", strings.NewReader(strings.ReplaceAll(text, "@", strings.ToUpper(id))))
		if err != nil || len(list.ByID) != 1 || list.ByID[id].Value.Float() != 1234.5 {
			t.Errorf("%q: got %+v, error %v", text, list, err)
		}
	}
}

func TestReadsShopifysOrders(t *testing.T) {
	list, err := Read("f", strings.NewReader("Name,Financial Status,Total,Refunded Amount,Lineitem name,click_id\n"+
		"#1,partially_refunded,100.00,30.00,Hat,a\n#1,,,,Scarf,a\n#2,paid,5.00,0.00,Pin,a\n"))
	if err != nil || list.ByID["a"].Value.Float() != 75 || len(list.ByID["a"].Orders) != 2 || list.WithoutValue != 0 {
		t.Errorf("got %+v, error %v", list, err)
	}
}

func TestAMarkBeforeAnExponentIsDecimal(t *testing.T) {
	for _, value := range []string{"5.490E+01", "5,490E+01", "549e-1"} {
		list, err := Read("f", strings.NewReader("click_id;value\na;"+value))
		if err != nil || list.ByID["a"].Value.Float() != 54.9 {
			t.Errorf("%s: got %+v, error %v", value, list, err)
		}
	}
}

func TestCountsTheRowsThatLackSomething(t *testing.T) {
	list, err := Read("f", strings.NewReader("click_id,value\na,\nb,N/A\nc,0\n,5\nc,\n"))
	if err != nil || len(list.ByID) != 3 || list.WithoutValue != 3 || list.WithoutID != 1 || len(list.Repeated) != 0 {
		t.Errorf("got %+v, error %v", list, err)
	}
}

func TestNamesWhatItCannotRead(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      "f is empty",
		"id,value\na,1":                         "heading click_id",
		"click_id,value\na,12,50":               "f:2: the row has 3 cells",
		"click_id,value\na,1\nb,\"1,234\"":      `f:3: the value "1,234" may have`,
		"click_id;value\na;1.5\nb;2,5":          `f:3: the value "2,5" has another decimal mark`,
		"click_id,value\na,lots":                "is no number",
		"click_id,value\na,1e99":                "is no number",
		"click_id,value\n\"a,1\nb,2":            "f:2: ",
		"click_id,value,Click ID\na,1,b\nb,2,c": "two columns",
	} {
		if _, err := Read("f", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestIntervalIsWilsons(t *testing.T) {
	low, high := Sample{Visitors: 100, Converted: 10}.Interval()
	if got := fmt.Sprintf("%.4f %.4f", low, high); got != "0.0552 0.1744" {
		t.Errorf("10 of 100: %s", got)
	}
}

// shareOfWins simulates tests in which variant i has that many visitors and that rate.
func shareOfWins(visitors []int, rates []float64) (anyWinner, lastWins float64) {
	const runs = 4000
	random := rand.New(rand.NewPCG(1, 2))
	for range runs {
		samples := make([]Sample, len(visitors))
		for i, n := range visitors {
			samples[i].Name = strconv.Itoa(i)
			samples[i].Visitors = int64(n)
			// The gaps between conversions are geometric, which is quicker than a draw for each visitor.
			gap := func() int { return 1 + int(math.Log(1-random.Float64())/math.Log(1-rates[i%len(rates)])) }
			for at := gap(); at <= n; at += gap() {
				samples[i].Converted++
			}
		}
		if winner := Judge(samples).Winner; winner != "" {
			anyWinner += 1.0 / runs
			if winner == strconv.Itoa(len(samples)-1) {
				lastWins += 1.0 / runs
			}
		}
	}
	return anyWinner, lastWins
}

func TestEqualVariantsSeldomGetAWinner(t *testing.T) {
	for _, visitors := range [][]int{
		{30, 30}, {200, 200}, {2000, 2000}, {20_000, 20_000}, {1900, 100}, {18_000, 2000}, {4950, 50}, {39_600, 400}, {1000, 30},
		{500, 500, 500}, {1600, 200, 200}, {300, 300, 300, 300, 300, 300},
	} {
		for _, rate := range []float64{0.001, 0.003, 0.01, 0.03, 0.1} {
			share, _ := shareOfWins(visitors, []float64{rate})
			t.Logf("%v visitors at %v: a winner in %.1f%%", visitors, rate, 100*share)
			if share > 0.05 {
				t.Errorf("%v visitors at %v: a winner in %.1f%% of runs", visitors, rate, 100*share)
			}
		}
	}
}

func TestABetterVariantUsuallyWins(t *testing.T) {
	if _, share := shareOfWins([]int{2000, 2000, 2000}, []float64{0.05, 0.05, 0.08}); share < 0.9 {
		t.Errorf("it won %.1f%% of runs", 100*share)
	}
}

func TestTheErrorOfAnEstimateIsNoWin(t *testing.T) {
	verdict := Judge([]Sample{
		{Name: "a", Visitors: 5_000_000, Converted: 500_000, CountError: 0.011},
		{Name: "b", Visitors: 5_000_000, Converted: 510_000, CountError: 0.011},
	})
	if verdict.Winner != "" {
		t.Error("a lead of 2% won, though each count may be 2% off")
	}
}

func TestAVerdictSaysWhatIsMissing(t *testing.T) {
	sample := func(name string, converted, visitors int64) Sample {
		return Sample{Name: name, Converted: converted, Visitors: visitors}
	}
	for want, samples := range map[string][]Sample{
		"the lead of b over a could be chance":               {sample("a", 13, 4950), sample("b", 1, 50)},
		"b clearly beats a; c has 5 of the 30 visitors":      {sample("a", 20, 1000), sample("b", 90, 1000), sample("c", 0, 5)},
		"c clearly beats a; the lead of c over b":            {sample("a", 20, 1000), sample("b", 85, 1000), sample("c", 90, 1000)},
		"has 3 of the 10 converted visitors":                 {sample("a", 1, 100), sample("b", 2, 100)},
		"could be chance, and needs up to 2 times the visit": {sample("a", 40, 1000), sample("b", 55, 1000)},
		"only one variant":                                   {sample("a", 50, 100)},
	} {
		if verdict := Judge(samples); verdict.Winner != "" || !strings.Contains(verdict.Missing, want) {
			t.Errorf("got %+v, want %q", verdict, want)
		}
	}
}
