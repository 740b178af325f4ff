package stats

import "strings"

// Printed is a report in one of Formats, and what a person should be told beside it.
type Printed struct {
	Output  string   `json:"output"`
	Remarks []string `json:"remarks,omitempty"`
	// ConversionRemarks are about the file of conversions.
	ConversionRemarks []string `json:"conversion_remarks,omitempty"`
}

// Print returns the report in one of Formats.
func (r *Report) Print(format string) (p Printed, err error) {
	var output strings.Builder
	switch format {
	case Text:
		err = r.WriteText(&output)
	case HTML:
		err = r.WriteHTML(&output)
	case CSV:
		err = r.WriteCSV(&output)
		for _, name := range r.query.By {
			for _, caveat := range r.Caveats(name) {
				p.Remarks = append(p.Remarks, name+" had "+caveat)
			}
		}
	default:
		err = r.WriteJSON(&output)
	}
	p.Output = output.String()
	if r.IDs != nil {
		p.ConversionRemarks = r.IDs.Remarks(true)
	}
	return p, err
}
