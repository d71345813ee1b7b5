package sqldb

import (
	"database/sql"
	"encoding/json"
	"strings"
)

// MaxResultBytes is the most that the rows of one statement may hold.
const MaxResultBytes = 64 << 20

// collector gathers rows, as the driver gives them, up to [MaxResultBytes].
type collector struct {
	Grid
	size int
}

func (c *collector) add(row []any) error {
	const overhead = 32
	for _, value := range row {
		switch c.size += overhead; value := value.(type) {
		case string:
			c.size += len(value)
		case []byte:
			c.size += len(value)
		}
	}
	if c.size > MaxResultBytes {
		return errTooLarge
	}
	c.Rows = append(c.Rows, row)
	return nil
}

// scan adds the current row.
func (c *collector) scan(rows *sql.Rows) error {
	row, targets := make([]any, len(c.Columns)), make([]any, len(c.Columns))
	for i := range row {
		targets[i] = &row[i]
	}
	if err := rows.Scan(targets...); err != nil {
		return err
	}
	return c.add(row)
}

// convert replaces each value of a column but NULL.
func (g Grid) convert(column int, canonical func(any) any) {
	for _, row := range g.Rows {
		if row[column] != nil {
			row[column] = canonical(row[column])
		}
	}
}

// decimal drops the zeros that pad a number to its column's width and scale.
func decimal(text string) json.Number {
	digits, negative := strings.CutPrefix(text, "-")
	whole, fraction, _ := strings.Cut(digits, ".")
	if digits = strings.TrimLeft(whole, "0"); digits == "" {
		digits = "0"
	}
	if fraction = strings.TrimRight(fraction, "0"); fraction != "" {
		digits += "." + fraction
	}
	if negative && digits != "0" {
		digits = "-" + digits
	}
	return json.Number(digits)
}
