package manifest

import (
	"strings"
	"testing"
)

func TestASmallFileCannotTakeMuchMemory(t *testing.T) {
	laughs := rota + "  a: &a [x, x]\n"
	for anchor := 'b'; anchor <= 'z'; anchor++ {
		laughs += "  " + string(anchor) + ": &" + string(anchor) + " [" + strings.Repeat("*"+string(anchor-1)+", ", 9) + "]\n"
	}
	for name, c := range map[string]struct{ text, want string }{
		"a long text with many aliases": {
			rota + "    - &a " + strings.Repeat("x", 100<<10) + "\n" + strings.Repeat("    - *a\n", 20_000),
			"a.yaml:1: its aliases make the document over 100 times as large",
		},
		"aliases of aliases":      {laughs, "a.yaml:1: its aliases make the document over 100 times as large"},
		"an alias of itself":      {rota + "  away: &a [*a]", "a.yaml:10: an alias is inside its own anchor"},
		"one key many times":      {rota + strings.Repeat("  a: 1\n", 8000), "a.yaml:5: the mapping has more than 1000 keys"},
		"millions of tiny values": {rota + "  away: [" + strings.Repeat("1,", maxValues), "more than 2000000 values"},
	} {
		if _, err := Parse("a.yaml", c.text, "default"); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %.200v, want %s", name, err, c.want)
		}
	}
}

func TestWhatDoesNotMentionTheOperatorIsNeverAnError(t *testing.T) {
	for _, text := range []string{"{", "kind: Namespace\na: &a [*a]", "kind: Secret\n" + strings.Repeat("a: 1\n", 1<<20)} {
		if file, err := Parse("a.yaml", text, "default"); err != nil || len(file.Objects) > 0 {
			t.Errorf("%.30q gave %v and %v", text, file, err)
		}
	}
}
