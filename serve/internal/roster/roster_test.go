package roster

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestParse(t *testing.T) {
	const both = "[{Zoë C zoe@example.org 007} {Al B al@example.org 12}]"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("Name\tEmail\tID\r\nZoë C\tzoe@example.org\t007\r\nAl B\tal@example.org\t12\r\n")
	for text, want := range map[string]string{
		"name,email,id\nZoë C,zoe@example.org,007\nAl B,al@example.org,12": both,
		wide: both,
		"\ufeffsep=;\r\nParallel computing, autumn;;;\r\n\r\nLast Name;First Name;E-mail;Student ID\r\nC;Zoë;zoe@example.org;#007\r\n;;;\r\n B ;Al;al@example.org;12\r\n": both,
		"007\tZoë\tC\tzoe@example.org\n12\tAl\u00a0B\t\tal@example.org\n":                                                                                                 both,
		"Student,ID,SIS User ID\n    Points Possible,,\n\"C, Zoë\",1,007":                                                                                                 "[{C, Zoë  007}]",
		"C, Zoë\tzoe@example.org": "[{C, Zoë zoe@example.org }]",
		"Zoë C\n---\nAl B\n":      "[{Zoë C  } {Al B  }]",
		"al@example.org":          "[{al@example.org al@example.org }]",
		"Al B\n\nal b":            `lines 1 and 3 both have "al b"`,
		"name\nZo\xeb C":          "line 2 is not in UTF-8",
		"PK\x03\x04":              "this is a workbook",
		"name,email\n":            "there is no student",
		"name\n\"Al\n" + strings.Repeat("Bo\n", 99): "a quote is missing",
	} {
		students, err := Parse([]byte(text))
		if got := fmt.Sprint(students, err); !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}
