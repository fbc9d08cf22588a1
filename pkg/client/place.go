package client

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Place is where a block can go.
type Place struct {
	Path         string   // absolute; empty where the client keeps a setting and no file
	Client       string   // empty for a file that the user named
	Scope        Scope    // likewise
	Alternatives []string // the client's file in the other scope
}

// place returns a client's file for a product.
func (e Env) place(c client, scope Scope, product string) (Place, error) {
	path, err := e.path(c, scope, product)
	if err != nil {
		return Place{}, err
	}
	place := Place{Path: path, Client: c.Name, Scope: scope}
	other := map[Scope]Scope{User: Project, Project: User}[scope]
	if path, err := e.path(c, other, product); err == nil && path != "" && path != place.Path {
		place.Alternatives = []string{path}
	}
	return place, nil
}

// target returns the place of a file that the user named.
func (e Env) target(path string) Place {
	place := Place{Path: e.abs(path)}
	for _, c := range clients {
		if dir, err := e.userFolder(c); err == nil && filepath.Join(dir, c.user) == place.Path {
			place.Client, place.Scope = c.Name, User
		}
	}
	return place
}

// existing returns a client's files that exist in a scope, for any product.
func (e Env) existing(c client, scope Scope) ([]Place, error) {
	dir, files, err := e.files(c, scope)
	if err != nil {
		return nil, err
	}
	var places []Place
	for _, file := range files {
		// Not filepath.Glob, which would take a "[" in the user's folder for a pattern.
		folder, pattern := filepath.Split(filepath.Join(dir, file))
		candidates := []string{pattern}
		if suffix, ok := strings.CutPrefix(pattern, wildcard); ok {
			if candidates, err = namesWithSuffix(folder, suffix); err != nil {
				return nil, err
			}
		}
		for _, name := range candidates {
			if exists(folder + name) {
				places = append(places, Place{Path: folder + name, Client: c.Name, Scope: scope})
			}
		}
	}
	return places, nil
}

func namesWithSuffix(dir, suffix string) ([]string, error) {
	if !isDir(dir) {
		return nil, nil
	}
	entries, err := os.ReadDir(dir)
	var found []string
	for _, entry := range entries {
		if !entry.IsDir() && strings.HasSuffix(entry.Name(), suffix) {
			found = append(found, entry.Name())
		}
	}
	return found, err
}

func (e Env) path(c client, scope Scope, product string) (string, error) {
	dir, files, err := e.files(c, scope)
	if err != nil || len(files) == 0 {
		return "", err
	}
	var paths []string
	for _, file := range files {
		paths = append(paths, filepath.Join(dir, strings.Replace(file, wildcard, product, 1)))
	}
	return paths[max(slices.IndexFunc(paths, exists), 0)], nil
}

// files returns a client's entries of the table, and the folder that they are relative to.
func (e Env) files(c client, scope Scope) (dir string, files []string, err error) {
	switch {
	case scope == Project:
		return e.projectRoot(), c.projects, nil
	case c.user == "":
		return "", nil, nil
	}
	dir, err = e.userFolder(c)
	return dir, []string{c.user}, err
}
