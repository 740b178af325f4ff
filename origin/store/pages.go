package store

import (
	"context"
	"iter"
)

// readPage is how many rows are held at once by those who go through many.
const readPage = 1000

// EachLink yields every link that the filter selects, and ends after an error.
func EachLink(ctx context.Context, view Reader, filter Filter) iter.Seq2[Link, error] {
	filter.Limit = readPage
	return each(func(last Link) ([]Link, error) {
		filter.After = last.ID
		return view.List(ctx, filter)
	})
}

// EachMark is EachLink for marks.
func EachMark(ctx context.Context, view Reader, filter MarkFilter) iter.Seq2[Mark, error] {
	filter.Limit = readPage
	return each(func(last Mark) ([]Mark, error) {
		filter.After = last.ID
		return view.ListMarks(ctx, filter)
	})
}

// EachChange is EachLink for the changes of one revision, with their specs.
func EachChange(ctx context.Context, view Reader, revision int64) iter.Seq2[Change, error] {
	return each(func(last Change) ([]Change, error) {
		return view.History(ctx, HistoryFilter{Revision: revision, After: ID(last.ID), Limit: readPage, Specs: true})
	})
}

// each reads page after page. The first follows the zero value.
func each[T any](pageAfter func(last T) ([]T, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var last T
		for {
			page, err := pageAfter(last)
			if err != nil {
				yield(last, err)
				return
			}
			for _, last = range page {
				if !yield(last, nil) {
					return
				}
			}
			if len(page) < readPage {
				return
			}
		}
	}
}
