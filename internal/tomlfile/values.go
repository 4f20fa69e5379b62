package tomlfile

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Text takes a string.
func Text(to *string, v any) error {
	s, ok := v.(string)
	if !ok {
		return fmt.Errorf("%v is not text in quotes", v)
	}
	*to = strings.ReplaceAll(s, "\r\n", "\n")
	return nil
}

// Boolean takes true or false.
func Boolean(to *bool, v any) error {
	b, ok := v.(bool)
	if !ok {
		return fmt.Errorf("%#v is not true or false", v)
	}
	*to = b
	return nil
}

// Decimal takes a number from 0 to most.
func Decimal(to *float64, v any, most float64) error {
	n, err := strconv.ParseFloat(fmt.Sprint(v), 64)
	if err != nil || math.IsNaN(n) || n < 0 || n > most {
		return fmt.Errorf("%#v is not a number from 0 to %.0f", v, most)
	}
	*to = n
	return nil
}

// Count takes a whole number from 1 to most.
func Count(to *int, v any, most int) error {
	n, err := strconv.Atoi(fmt.Sprint(v))
	if err != nil || n < 1 || n > most {
		return fmt.Errorf("%#v is not a whole number from 1 to %d", v, most)
	}
	*to = n
	return nil
}

// Choice takes one of some words, in any case.
func Choice[T ~string](word string, choices ...T) (T, error) {
	chosen := T(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(word)), "_", "-"))
	if !slices.Contains(choices, chosen) {
		return "", fmt.Errorf("%q is not one of %q", word, choices)
	}
	return chosen, nil
}

// Each takes a list of strings. A whole number may stand for its digits.
func Each(v any, take func(string) error) error {
	list, ok := v.([]any)
	if !ok {
		return fmt.Errorf("%#v is not a list: put it in [ ]", v)
	}
	for _, item := range list {
		if n, isWhole := item.(int64); isWhole {
			item = strconv.FormatInt(n, 10)
		}
		var s string
		if err := Text(&s, item); err != nil {
			return err
		}
		if err := take(s); err != nil {
			return err
		}
	}
	return nil
}
