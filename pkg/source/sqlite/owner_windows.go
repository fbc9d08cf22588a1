package sqlite

import "io/fs"

// isOurs reports whether the file is writable. New files take their folder's rights.
func isOurs(info fs.FileInfo) bool { return info.Mode()&0o200 != 0 }
