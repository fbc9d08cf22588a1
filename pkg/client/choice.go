package client

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"seedpipe/pkg/block"
)

// A Choice is what the user said about where blocks are. Any part may be empty.
type Choice struct {
	Clients []string
	Scope   Scope
	Targets []string
}

// Places returns where a product's block goes. The defaults are the detected client and the user's scope.
func (e Env) Places(choice Choice, product string) ([]Place, error) {
	if err := block.CheckProduct(product); err != nil {
		return nil, err
	}
	chosen, targets, err := e.resolve(choice)
	if err == nil && len(chosen)+len(targets) == 0 {
		chosen = make([]client, 1)
		chosen[0], err = e.detect()
	}
	if err != nil {
		return nil, err
	}
	var places []Place
	for _, c := range chosen {
		place, err := e.place(c, cmp.Or(choice.Scope, User), product)
		if err != nil {
			return nil, err
		}
		places = append(places, place)
	}
	return append(places, targets...), nil
}

// Known returns the files that may hold blocks. The defaults are every client and both scopes.
func (e Env) Known(choice Choice) ([]Place, error) {
	chosen, targets, err := e.resolve(choice)
	if err != nil {
		return nil, err
	}
	if len(chosen)+len(targets) == 0 {
		chosen = clients
	}
	scopes := []Scope{User, Project}
	if choice.Scope != "" {
		scopes = []Scope{choice.Scope}
	}
	var places []Place
	for _, scope := range scopes {
		for _, c := range chosen {
			found, err := e.existing(c, scope)
			// Without a home folder there are no user-level files, unless they were asked for.
			if err != nil && (choice.Scope == User || !errors.Is(err, errNoHome)) {
				return nil, err
			}
			places = append(places, found...)
		}
	}
	return append(places, targets...), nil
}

func (e Env) resolve(choice Choice) (chosen []client, targets []Place, err error) {
	for _, name := range choice.Clients {
		c, err := named(name)
		if err != nil {
			return nil, nil, err
		}
		chosen = append(chosen, c)
	}
	for _, path := range choice.Targets {
		if _, name := filepath.Split(path); name == "" || path == "-" {
			return nil, nil, fmt.Errorf("--target %q is not the name of a file: give one such as AGENTS.md", path)
		}
		targets = append(targets, e.target(path))
	}
	return chosen, targets, nil
}
