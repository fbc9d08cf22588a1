package main

import (
	"cmp"
	"errors"

	"seedpipe/pkg/cli"
	"seedpipe/pkg/fingerprint"
	"seedpipe/pkg/probe"
	"seedpipe/pkg/source"
	"seedpipe/pkg/stream"
)

// ruleFlags are the rules that only fprint has.
type ruleFlags struct {
	Fields     []string            `placeholder:"FIELD" help:"Compare only these fields and the key."`
	Ignore     []string            `placeholder:"FIELD" help:"Leave these fields out."`
	Type       []string            `placeholder:"FIELD=TYPE" help:"Parse a field's text as number, bool, time or json, and compare it by value."`
	Loose      *bool               `negatable:"" help:"Take empty text as absent, true and false as booleans, and 2.0 as 2 (default: if a source is CSV)."`
	NFC        bool                `name:"nfc" help:"Compare text in Unicode's composed form."`
	Profile    fingerprint.Profile `enum:",plain,seed" default:"" placeholder:"plain|seed" help:"Compare records as they are, or as seeddump maps them (default: seed if a source is a seed store)."`
	AsIngested bool                `help:"Read a seed store without its approved changes."`
}

// flagged returns the rules that the flags give.
func (c *command) flagged() (fingerprint.Rules, error) {
	naming, err1 := c.Naming()
	types, err2 := cli.Pairs("--type", c.Type)
	rules := fingerprint.Rules{
		Key: naming.Key, Fields: cli.Names(c.Fields), Ignore: cli.Names(c.Ignore), Types: map[string]fingerprint.Type{},
		Loose: c.Loose != nil && *c.Loose, NFC: c.NFC, Exact: naming.Exact, Profile: c.Profile, Rename: naming.Rename,
	}
	for name, t := range types {
		rules.Types[name] = fingerprint.Type(t)
	}
	return rules, cmp.Or(err1, err2)
}

// object returns the object that the arguments and flags describe.
func (c *command) object(env *cli.Env) (probe.Object, error) {
	rules, err := c.flagged()
	object := probe.Object{Name: fingerprint.DefaultObject, Rules: rules, LooseGiven: c.Loose != nil}
	if err != nil {
		return object, err
	}
	piped := false
	for _, arg := range c.Sources {
		spec, err := c.Spec(env, arg)
		switch {
		case err != nil:
			return object, err
		case spec.Location == "":
			return object, errors.New("a source is empty; is a shell variable unset?")
		case spec.Location == stream.Std && piped:
			return object, errors.New("standard input can be only one of the sources")
		}
		if ext := stream.Ext(spec.Location); (ext == ".yaml" || ext == ".yml") && c.Kind == "" {
			env.Log.Warn().Msgf("if %s is a registry, put --registry before it", source.Redact(spec.Location))
		}
		spec.AsIngested, piped = c.AsIngested, piped || spec.Location == stream.Std
		object.Sources = append(object.Sources, probe.Source{Spec: spec, Rename: rules.Rename})
	}
	return object, nil
}
