package text

import (
	"strings"

	"github.com/rivo/uniseg"
)

var colourCode = LazyRegexp("\x1b\\[[0-9;]*m")

// Table aligns rows in columns, a line each after indent. Cells are escaped
// already and may be coloured. A row's last cell widens no column.
func Table(indent string, rows [][]string) string {
	var widths []int
	for _, row := range rows {
		for i := range len(row) - 1 {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], width(row[i]))
		}
	}
	var table strings.Builder
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(cell)
			if i < len(row)-1 {
				line.WriteString(strings.Repeat(" ", widths[i]-width(cell)+2))
			}
		}
		table.WriteString(strings.TrimRight(indent+line.String(), " ") + "\n")
	}
	return table.String()
}

// width counts terminal columns, of which a Japanese character takes two.
func width(cell string) int {
	return uniseg.StringWidth(colourCode().ReplaceAllString(cell, ""))
}
