package source

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"seedpipe/pkg/text"
)

// Litter is what programs leave beside the data, and what differs between any two copies.
// It is all that a reader passes over without the user's word. The manual shows these lists.
var (
	litterFiles = []string{
		".git/**", ".obsidian/**", ".DS_Store", "._*", "Thumbs.db", "desktop.ini", "~$*",
		"_SUCCESS", ".*.crc", "_metadata", "_common_metadata", "_temporary/**", "*_$folder$",
		"_started_*[0-9]", "_committed_*[0-9]",
	}
	// litterMembers are without _ and -, and in lower case.
	litterMembers = []string{"requestid", "traceid", "correlationid", "generatedat", "exportedat", "servertime", "took"}
	// litterPartName matches the names that writers give to parts.
	litterPartName = text.LazyRegexp(`(?i)^(part|chunk|shard)[-_.]?([mr]-)?\d+([-_.]|$)|` + // part-00003-c000
		`^data[-_.]?(\d{1,3}|0\d+)([-_.]\d{1,3})*(\.[a-z]\w*)?$|` + // data_0_1, and not data_2024
		`^0\d{5}_\d+$|` + // Hive's 000000_0, and not 202401_1
		`[0-9a-f]{8}-[0-9a-f]{4}-|[0-9a-f]{32}`) // a UUID
	// litterPartWord matches a piece of such a name that says nothing of the rows inside: a writer's word, or a number or an id.
	litterPartWord = text.LazyRegexp(`(?i)^((part|chunk|shard|data|block|run|tid|of|m|r)?\d*|c\d{3}|[0-9a-f]{8,})$`)
	litterID       = text.LazyRegexp(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{32,}`)
	// yearOrDay matches the numbers that do say something.
	yearOrDay = text.LazyRegexp(`^(19|20)\d\d(\d\d){0,2}$`)
	// litterJobName matches the parts of Spark, Hadoop and Trino, in whose names no user has a say.
	litterJobName = text.LazyRegexp(`^part-([mr]-)?\d{5}|^\d{8}_\d{6}_\d{5}_`)
	// litterPartEnding matches the counter or the compression after any other name, as in train-00000-of-00002.snappy.
	litterPartEnding = text.LazyRegexp(`([-_.]0\d{4,}(-of-\d+)?)?(\.(snappy|gz|zstd|lz4|br))?$`)
)

// IsLitterFile reports whether a path is litter, or lies in a folder that is.
func IsLitterFile(path string) bool {
	steps := strings.Split(filepath.ToSlash(path), "/")
	return slices.ContainsFunc(litterFiles, func(pattern string) bool {
		folder, isFolder := strings.CutSuffix(pattern, "/**")
		if isFolder {
			return slices.Contains(steps, folder)
		}
		return doublestar.MatchUnvalidated(pattern, steps[len(steps)-1])
	})
}

// IsPartName reports whether a file is named as writers name the parts of one table.
func IsPartName(path string) bool { return litterPartName().MatchString(Stem(filepath.Base(path))) }

// withoutLitterName returns what a file's name says of its rows: train of train-00003.csv, and nothing of part-3.csv.
func withoutLitterName(file string) string {
	stem := litterPartEnding().ReplaceAllString(Stem(file), "")
	switch {
	case !IsPartName(file):
		return stem
	case litterJobName().MatchString(stem):
		return ""
	}
	stem = litterID().ReplaceAllString(stem, "-")
	words := strings.FieldsFunc(stem, func(r rune) bool { return strings.ContainsRune("-_. ", r) })
	if slices.ContainsFunc(words, yearOrDay().MatchString) {
		return strings.Join(words, "-") // The numbers beside it may be a month and a day.
	}
	return strings.Join(slices.DeleteFunc(words, litterPartWord().MatchString), "-")
}

var dropSeparators = strings.NewReplacer("_", "", "-", "")

// IsLitterMember reports whether a plain value with this name, beside a document's records, is litter.
func IsLitterMember(name string) bool {
	return slices.Contains(litterMembers, dropSeparators.Replace(strings.ToLower(name)))
}
