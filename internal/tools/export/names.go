package export

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const longestSlug = 50

// objectNames gives each item a distinct DNS label, made from its name in Terdut. Items that would get the same label
// are told apart by a hash. A counter would renumber the others when an item is added.
func objectNames[T any](items []T, kind string, remoteName func(T) string) []string {
	names := make([]string, len(items))
	wanted := map[string]int{}
	for i, item := range items {
		names[i] = slug(remoteName(item))
		wanted[names[i]]++
	}

	given := map[string]bool{}
	for i, item := range items {
		name, remote := names[i], remoteName(item)
		if name == "" || given[name] || wanted[name] > 1 && name != remote {
			for salt := ""; name == names[i] || given[name] || wanted[name] > 0; salt += "+" {
				sum := sha256.Sum256([]byte(remote + salt))
				name = fmt.Sprintf("%s-%x", cmp.Or(names[i], kind), sum[:3])
			}
		}
		names[i], given[name] = name, true
	}
	return names
}

var separators = regexp.MustCompile(`[^a-z0-9]+`)

// slug keeps Latin letters, without their accents, and digits. It may be empty.
func slug(name string) string {
	plain := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(name))
	plain = strings.Trim(separators.ReplaceAllString(plain, "-"), "-")
	return strings.TrimRight(plain[:min(len(plain), longestSlug)], "-")
}

// quote makes the server's text safe for a terminal, and short enough for a message.
func quote(text string) string {
	const longest = 60
	if runes := []rune(text); len(runes) > longest {
		text = string(runes[:longest]) + "..."
	}
	return strconv.Quote(text)
}
