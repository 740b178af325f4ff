package conversions

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/turnout-edge/turnout/internal/base/sheet"
)

// The headings of a column, the surest first.
var (
	valueHeadings = strings.Fields(
		"value conversionvalue ordervalue ordertotal total grandtotal totalprice totalamount " +
			"totalvalue ordertotalamount orderamount revenue totalrevenue totalsales amount netsales sales subtotal price",
	)
	orderHeadings = strings.Fields("orderid ordernumber orderno ordernr ordername orderreference orderref order " +
		"transactionid transaction conversionid invoicenumber invoiceid invoice")
	refundHeadings = strings.Fields("refundedamount refundamount orderrefundamount amountrefunded totalrefunded")
	// netHeadings name values that refunds have already been taken from.
	netHeadings = strings.Fields("netsales totalsales")
)

// unit finds a currency after a heading, as in "Value (EUR)", "Total in USD" and "value_gbp".
var unit = regexp.MustCompile(`\s*[(\[].*|(?i:[ _]+(?:in )?(?:usd|eur|gbp|chf|cad|aud|jpy|inr|sek|nok|dkk|pln|brl))$`)

// columns has the place of each column, or -1.
type columns struct {
	id, value, order, refund int
	remark                   string
}

// isIDHeading refuses a cell with a separator in it, which was split at the wrong one.
func isIDHeading(cell string) bool {
	return sheet.Heading(cell) == "clickid" && !strings.ContainsAny(cell, ",;|")
}

func findColumns(header sheet.Row) (columns, error) {
	headings := make([]string, len(header.Cells))
	for i, cell := range header.Cells {
		headings[i] = sheet.Heading(unit.ReplaceAllString(cell, ""))
	}
	// Shopify's export of orders has their numbers under Name.
	if name := slices.Index(headings, "name"); name >= 0 && slices.Contains(headings, "financialstatus") {
		headings[name] = "ordername"
	}
	values := find(headings, valueHeadings)
	at := columns{
		id:     slices.IndexFunc(header.Cells, isIDHeading),
		value:  append(values, -1)[0],
		order:  append(find(headings, orderHeadings), -1)[0],
		refund: -1,
	}
	if values != nil && !slices.Contains(netHeadings, headings[at.value]) {
		at.refund = append(find(headings, refundHeadings), -1)[0]
	}
	switch {
	case slices.ContainsFunc(header.Cells[at.id+1:], isIDHeading):
		return at, errors.New("click_id heads two columns; rename one")
	case len(values) > 1 && headings[values[0]] == headings[values[1]]:
		return at, fmt.Errorf("%s heads two columns; rename one", headings[at.value])
	case at.refund >= 0:
		at.remark = fmt.Sprintf(
			"the values are those under %q less those under %q",
			header.Cells[at.value],
			header.Cells[at.refund],
		)
	case len(values) > 1 && headings[at.value] != "value":
		at.remark = fmt.Sprintf(
			"the values are those under %q; to use another column, head it value",
			header.Cells[at.value],
		)
	case values == nil && len(header.Cells) > 1+min(at.order+1, 1):
		at.remark = "no column is read as values; to add one up, head it value"
	}
	return at, nil
}

// find returns the columns that have one of the wanted headings, in the order of those.
func find(headings, wanted []string) (found []int) {
	for _, name := range wanted {
		for i, heading := range headings {
			if heading == name {
				found = append(found, i)
			}
		}
	}
	return found
}
