package terdut

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

// list gives the items of all pages, or none: a part of a list would make the rest look deleted.
func list[T identified](ctx context.Context, c *Client, r request) ([]T, error) {
	var items []T
	size := 0
	for range maxPages {
		page, err := c.send(ctx, r)
		if err != nil {
			return nil, err
		}
		if items, err = appendPage(c, r, items, page.body); err != nil {
			return nil, err
		}
		if r.limit > 0 && len(items) >= r.limit {
			return items[:r.limit], nil
		}
		link, more := nextLink(page.header)
		if !more {
			return items, nil
		}
		if size += len(page.body); size > maxPagedBytes {
			return nil, r.fail(Malformed, 0, fmt.Sprintf("the list's pages hold more than %d MiB", maxPagedBytes>>20))
		}
		// Only the query is taken, so that a link cannot lead the key to another host or route.
		next, err := url.Parse(link)
		if err != nil || len(next.Query()) == 0 || next.Query().Encode() == r.query.Encode() {
			return nil, r.fail(Malformed, 0, "the link to the list's next page has no new query")
		}
		r.query = next.Query()
	}
	return nil, r.fail(Malformed, 0, fmt.Sprintf("the list has more than %d pages", maxPages))
}

func appendPage[T identified](c *Client, r request, items []T, body []byte) ([]T, error) {
	// Empty structs take no memory, so this only counts. The decoding below reports any fault.
	var counted []struct{}
	_ = json.Unmarshal(body, &counted)
	if len(items)+len(counted) > maxItems {
		return nil, r.fail(Malformed, 0, fmt.Sprintf("the list has more than %d items", maxItems))
	}

	inspect[[]T](c, body)
	page := make([]T, 0, len(counted))
	if err := json.Unmarshal(body, &page); err != nil {
		return nil, r.malformed(body, "a list", err)
	}
	for _, item := range page {
		if field := item.missing(); field != "" {
			return nil, r.fail(Malformed, 0, "an item in the reply has no "+field)
		}
	}
	return append(items, page...), nil
}

// linkToNext matches <target>; rel="next", also among other links, parameters and relations.
var linkToNext = regexp.MustCompile(`(?i)<([^>]*)>[^<]*;\s*rel\s*=\s*(?:"(?:[^"]* )?next[" ]|next\s*(?:[;,]|$))`)

func nextLink(header http.Header) (link string, found bool) {
	match := linkToNext.FindStringSubmatch(strings.Join(header.Values("Link"), ","))
	if match == nil {
		return "", false
	}
	return match[1], true
}
