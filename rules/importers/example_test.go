package importers_test

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/turnout-edge/turnout/rules/importers"
)

func ExampleImport() {
	export := strings.NewReader("slug,url\ndocs,https://example.com/docs\nblog,example.com/blog\n")
	report, err := importers.Import(os.Stdout, "csv", importers.File{Name: "export.csv", Content: export})
	if err != nil {
		log.Fatal(err)
	}
	for _, loss := range report.Losses {
		fmt.Println(loss)
	}
	// Output:
	// links:
	//   docs: https://example.com/docs
	// export.csv:3: "blog" is left out: to: a destination needs a scheme; did you mean "https://example.com/blog"?; /blog is now not found
}
