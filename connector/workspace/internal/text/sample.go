package text

import (
	"io"
	"unicode/utf8"
)

// MaxWhole is the size of the largest file that [Sample] reads whole.
const MaxWhole = 4 << 20

const largeSample = 256 << 10

// Sample reads enough of a file to tell its encoding and line ends: all of it, or the start of a large one.
func Sample(file io.ReaderAt, size int64) ([]byte, error) {
	large := size > MaxWhole
	if large {
		size = largeSample
	}
	sample := make([]byte, size)
	n, err := file.ReadAt(sample, 0)
	if err != nil && err != io.EOF {
		return nil, err
	}
	sample = sample[:n]
	if large && marked(sample) == UTF8 {
		// Half a character would count against UTF-8.
		for len(sample) > max(n-utf8.UTFMax, 0) && sample[len(sample)-1] >= utf8.RuneSelf {
			last := sample[len(sample)-1]
			if sample = sample[:len(sample)-1]; utf8.RuneStart(last) {
				break
			}
		}
	}
	return sample, nil
}
