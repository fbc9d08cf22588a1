package probe

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"seedpipe/pkg/compare/fingerprint"
	"seedpipe/pkg/record"
	"seedpipe/pkg/source"
)

// describeUnread puts on the line what the source holds beside its records.
func (g *reading) describeUnread() {
	outcome := g.outcome
	outcome.Unread = slices.Concat(outcome.Unread, g.headerCells)
	if slices.Contains(outcome.Holds, source.InFiles) {
		outcome.Unread = slices.Concat(outcome.Unread, g.fileNames(), g.folderNames())
	}
	g.line.Unread = unreadOf(g.schema.Container, outcome)
	maps.Copy(g.line.Unread, g.firstRow)
	g.line.Unread.Finish(!g.NoSketch)
	g.line.LeftOut = leftOutOf(g.schema.Container, outcome)
	g.line.Layouts = g.layoutOfParts()
}

// dropIgnored takes out what stands behind a field that the user has left out.
func (g *reading) dropIgnored() {
	g.outcome.Unread = slices.DeleteFunc(slices.Clone(g.outcome.Unread), func(piece source.Unread) bool {
		return piece.Field != "" && !g.job.Rules.Compares(g.reader.Name(piece.Field))
	})
	if g.site.spec.Part != "" { // The user has said what the records are.
		g.outcome.Holds = slices.DeleteFunc(slices.Clone(g.outcome.Holds), func(in source.Container) bool {
			return in == source.InFiles
		})
	}
}

// fileNames ties the records in each file to its name. A file that is named after its only record has nothing to add.
// Their keys count even beside a difference that passes. Their content tells apart the records that share a key.
func (g *reading) fileNames() []source.Unread {
	keys, content := map[string]record.Sum{}, map[string]record.Sum{}
	for i, name := range g.outcome.FileNames {
		part := g.result.Part(i + 1)
		if name != "" && part.Keys != record.HashString(name) {
			keys[name] = keys[name].Plus(part.Keys)
			content[name] = content[name].Plus(part.Content)
		}
	}
	return slices.Concat(
		namePieces("file name", keys, source.InFiles),
		namePieces("file name", content, g.amongEqualRecords("files")),
	)
}

// folderNames ties records to the key=value folders that were not read. Other programs prefer those to the stored field.
func (g *reading) folderNames() (pieces []source.Unread) {
	contentByKey := map[string]map[string]record.Sum{}
	for _, folder := range g.outcome.Overruled {
		content, name := g.result.Part(folder.Part).Content, folder.Key+"="+plainFolderValue(folder.Value)
		if content.IsNothing() || !g.job.Rules.Compares(g.reader.Name(folder.Key)) {
			continue
		}
		if contentByKey[folder.Key] == nil {
			contentByKey[folder.Key] = map[string]record.Sum{}
		}
		contentByKey[folder.Key][name] = contentByKey[folder.Key][name].Plus(content)
	}
	for key, content := range contentByKey {
		pieces = append(pieces, namePieces("folder name", content, g.amongEqualRecords(key+"= folders"))...)
	}
	return pieces
}

// plainFolderValue undoes what writers spell in their own ways: month=01 is month=1, and paid=True is paid=true.
func plainFolderValue(spelt string) string {
	if number, err := strconv.ParseUint(spelt, 10, 64); err == nil {
		return strconv.FormatUint(number, 10)
	}
	if lower := strings.ToLower(spelt); lower == "true" || lower == "false" {
		return lower
	}
	return spelt
}

// amongEqualRecords returns a container that only sources with the same records share.
// Where the records differ, so does whatever is tied to their content, and that says nothing new.
func (g *reading) amongEqualRecords(what string) source.Container {
	return source.Container(what + " of " + g.result.Content.String())
}

func namePieces(what string, sums map[string]record.Sum, within source.Container) (pieces []source.Unread) {
	for name, sum := range sums {
		pieces = append(pieces, source.Unread{
			What: what, Name: name, Digest: sum.Named(name), Within: within, Remedy: "--with names=ignore",
		})
	}
	return pieces
}

// unreadOf sorts what a source of this container has not delivered. The caller finishes the result.
func unreadOf(in source.Container, outcome source.Outcome) fingerprint.Unread {
	unread := fingerprint.Unread{}
	for _, held := range append([]source.Container{in}, outcome.Holds...) {
		if held != "" {
			unread.Hold(string(held))
		}
	}
	for _, piece := range outcome.Unread {
		if piece.Within == source.Litter {
			continue
		}
		pieces := unread.Hold(cmp.Or(string(piece.Within), fingerprint.Anywhere))
		if piece.IsUnknown {
			pieces.Unknown = cmp.Or(pieces.Unknown, piece.Label())
			pieces.AddRemedies(piece.Remedy)
		} else {
			pieces.Add(piece.Label(), piece.Digest, piece.Remedy)
		}
	}
	return unread
}

// leftOutOf returns what compares with a saved line that lacks the member unread.
func leftOutOf(in source.Container, outcome source.Outcome) *fingerprint.LeftOut {
	if in == "" {
		return nil
	}
	left := &fingerprint.LeftOut{In: string(in)}
	for _, piece := range outcome.Unread {
		if !piece.SavedDigest.IsNothing() {
			left.Digest.Add(piece.SavedDigest)
			left.Choice = cmp.Or(left.Choice, piece.Remedy)
		}
	}
	return left
}

// layoutOfParts returns what compares with the layouts of a saved line that lacks the member unread.
func (g *reading) layoutOfParts() []fingerprint.Layout {
	if !slices.Contains(g.outcome.Holds, source.InFiles) {
		return nil
	}
	contentByName := make(map[string]record.Sum, len(g.outcome.FileNames))
	for i, name := range g.outcome.FileNames {
		if name != "" {
			name = strings.ToLower(name)
			contentByName[name] = contentByName[name].Plus(g.result.Part(i + 1).Content)
		}
	}
	if len(contentByName) < 2 {
		return nil
	}
	layout := fingerprint.Layout{What: "the names of files", Choice: "--with names=ignore"}
	for name, content := range contentByName {
		layout.Of.Add(record.HashString(name))
		layout.Digest.Add(content.Named(name))
	}
	return []fingerprint.Layout{layout}
}
