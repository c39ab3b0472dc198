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

// list gives the items of all pages, or none: a part of a list would make the rest look deleted.
func list[T identified](ctx context.Context, c *Client, r request) (items []T, _ error) {
	if err := each(ctx, c, r, func(item T) { items = append(items, item) }); err != nil {
		return nil, err
	}
	return items, nil
}

// each hands over the items of all pages, one by one as they are decoded.
func each[T identified](ctx context.Context, c *Client, r request, use func(T)) error {
	count, size := 0, 0
	for range maxPages {
		page, err := c.send(ctx, r)
		if err != nil {
			return err
		}
		inspect[[]T](c, page.body)
		items, ok := openList(page.body)
		if !ok {
			return r.malformed(page.body, "a list", nil)
		}
		for items.More() {
			var item T
			switch err := items.Decode(&item); {
			case err != nil:
				return r.malformed(page.body, "a list", err)
			case item.missing() != "":
				return r.fail(Malformed, 0, "an item in the reply has no "+item.missing())
			case count == maxItems:
				return r.fail(Malformed, 0, fmt.Sprintf("the list has more than %d items", maxItems))
			}
			use(item)
			if count++; count == r.limit {
				return nil
			}
		}
		link, more := nextLink(page.header)
		if !more {
			return nil
		}
		if size += len(page.body); size > maxPagedBytes {
			return r.fail(Malformed, 0, fmt.Sprintf("the list's pages hold more than %d MiB", maxPagedBytes>>20))
		}
		// Only the query is taken, so that a link cannot lead the key to another host or route.
		next, err := url.Parse(link)
		if err != nil || len(next.Query()) == 0 || next.Query().Encode() == r.query.Encode() {
			return r.fail(Malformed, 0, "the link to the list's next page has no new query")
		}
		r.query = next.Query()
	}
	return r.fail(Malformed, 0, fmt.Sprintf("the list has more than %d pages", maxPages))
}

// openList gives a decoder that stands before a list's first item. A server in Go sends an empty list as null.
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
