package terdut

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

// list gives the items of all pages. If one page fails it gives no items, since the missing ones would look deleted.
func list[T identified](ctx context.Context, c *Client, r request) ([]T, error) {
	var all []T
	size := 0
	for range maxPages {
		page, err := c.send(ctx, r)
		if err != nil {
			return nil, err
		}
		inspect[[]T](c, page.body)
		items, ok := openList(page.body)
		if !ok {
			return nil, r.malformed(page.body, "a list", nil)
		}
		for items.More() {
			var item T
			err := items.Decode(&item)
			switch {
			case err != nil:
				return nil, r.malformed(page.body, "a list", err)
			case item.missing() != "":
				return nil, r.fail(Malformed, 0, "an item in the reply has no "+item.missing())
			case len(all) == maxItems:
				return nil, r.fail(Malformed, 0, fmt.Sprintf("the list has more than %d items", maxItems))
			}
			all = append(all, item)
			if len(all) == r.limit {
				return all, nil
			}
		}
		link, more := nextLink(page.header)
		if !more {
			return all, nil
		}
		size += len(page.body)
		if size > maxPagedBytes {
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

// openList gives a decoder whose next value is a list's first item. It takes null for an empty list, as Go writes it.
func openList(body []byte) (items *json.Decoder, ok bool) {
	items = json.NewDecoder(bytes.NewReader(body))
	first, err := items.Token()
	return items, err == nil && json.Valid(body) && (first == json.Delim('[') || first == nil)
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
