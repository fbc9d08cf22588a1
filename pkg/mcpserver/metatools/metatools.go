// Package metatools offers the checks of a registry over MCP, under the names of
// rei-meta-mcp.
package metatools

import (
	"context"

	"seedpipe/pkg/coherence"
	"seedpipe/pkg/fingerprint"
	"seedpipe/pkg/mcpserver"
	"seedpipe/pkg/registry"
)

// A Loader reads the registry. Each call does so anew, and sees the latest edit.
type Loader func(context.Context) (*registry.Registry, error)

// Server returns the server that checks the registry's sources.
func Server(load Loader) mcpserver.Server {
	return mcpserver.Server{
		Instructions: "Says whether the copies (sources) of a body of records (an object) agree. " +
			"Check before you trust a copy. A source that was not checked does not count as agreeing: tell the user of it.",
		Check: func(ctx context.Context) error {
			_, err := load(ctx)
			return err
		},
		Tools: []mcpserver.Tool{{
			Name: "meta_list_sources", Title: "List the objects and their sources", Call: load.with(list),
			Description: "Probe each source of each object, and give whether it is reachable, its record count, its latest id and its git commit.",
			Params: []mcpserver.Param{
				{Name: "object_name", Type: mcpserver.String, Description: "Only this object."},
			},
		}, {
			Name: "meta_check_coherence", Title: "Check whether an object's copies agree", Call: load.with(check),
			Description: "Compare the sources of an object. status is coherent, divergent, single_source, unreachable, unknown_object or no_sources. " +
				"divergence names the records that differ, never which copy is right. " +
				"If complete is false, some source was not checked; warnings say which, and why.",
			Params: []mcpserver.Param{
				{Name: "object_name", Type: mcpserver.String, Required: true, Description: "The object's name, as meta_list_sources gives it."},
				{Name: "detail", Type: mcpserver.Boolean, Default: "false", Description: "Name any number of differing records, with their fields. It is slower."},
			},
		}, {
			Name: "meta_compose", Title: "Ask whether one source can feed another", Call: load.with(compose),
			Description: "Say whether the declared output schema of one source is the declared input schema of another.",
			Params: []mcpserver.Param{
				{Name: "from_source", Type: mcpserver.String, Required: true, Description: "The name of the source that gives."},
				{Name: "to_source", Type: mcpserver.String, Required: true, Description: "The name of the source that takes."},
			},
		}},
	}
}

func (load Loader) with(call func(context.Context, *registry.Registry, mcpserver.Args) (mcpserver.Result, error)) mcpserver.Call {
	return func(ctx context.Context, args mcpserver.Args) (mcpserver.Result, error) {
		r, err := load(ctx)
		if err != nil {
			return nil, err
		}
		return call(ctx, r, args)
	}
}

// compose touches no source, since the schemas are only declared.
func compose(_ context.Context, r *registry.Registry, args mcpserver.Args) (mcpserver.Result, error) {
	var lines []*fingerprint.Line
	for _, object := range r.Objects {
		for _, s := range object.Sources {
			about := fingerprint.About{InputSchema: s.InputSchema, OutputSchema: s.OutputSchema}
			lines = append(lines, &fingerprint.Line{Object: object.Name, Name: s.Name, About: about})
		}
	}
	return mcpserver.Reply(coherence.Compose(lines, args.String["from_source"], args.String["to_source"]), nil)
}
