package main

import (
	"fmt"
	"strings"
)

// The chart's layout, in pixels.
const (
	nameWidth   = 150
	panelWidth  = 320
	longestBar  = 230
	titleHeight = 36
	rowHeight   = 28
	barHeight   = 18
)

// chart draws the small burst: a bar for each median, and a line for its range.
func (b *bench) chart() string {
	trials := []string{floorTrial, operatorTrial, baselineTrial}
	colours := []string{"#b6bcc4", "#2f7ed8", "#e0a458"}
	panels := []quantity{timeToReady, peakMemory}

	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" `+
		`font-family="sans-serif" font-size="13">`+"\n",
		nameWidth+len(panels)*panelWidth, titleHeight+len(trials)*rowHeight+barHeight/2)
	svg.WriteString(`<rect width="100%" height="100%" fill="white"/>` + "\n")
	middle := func(row int) int { return titleHeight + row*rowHeight + rowHeight/2 }
	for row, name := range trials {
		fmt.Fprintf(&svg, `<text x="%d" y="%d" dy="0.35em" text-anchor="end">%s</text>`+"\n", nameWidth-10, middle(row), name)
	}

	for i, panel := range panels {
		left := float64(nameWidth + i*panelWidth)
		fmt.Fprintf(&svg, `<text x="%.0f" y="%d" font-weight="bold">%s switches: %s</text>`+"\n",
			left, titleHeight-12, thousands(b.size), panel)
		var highest float64
		for _, trial := range trials {
			for _, value := range b.samples[figure{trial, panel}] {
				highest = max(highest, value)
			}
		}
		for row, trial := range trials {
			values := b.samples[figure{trial, panel}]
			if len(values) == 0 {
				continue
			}
			seen, scale, y := spreadOf(values), longestBar/highest, middle(row)
			fmt.Fprintf(&svg, `<rect x="%.0f" y="%d" width="%.1f" height="%d" fill="%s"/>`+"\n",
				left, y-barHeight/2, seen.median*scale, barHeight, colours[row])
			fmt.Fprintf(&svg, `<path d="M%.1f %dH%.1f" stroke="black"/>`+"\n", left+seen.low*scale, y, left+seen.high*scale)
			fmt.Fprintf(&svg, `<text x="%.1f" y="%d" dx="6" dy="0.35em">%s</text>`+"\n",
				left+seen.high*scale, y, number(seen.median))
		}
	}
	svg.WriteString("</svg>\n")
	return svg.String()
}
