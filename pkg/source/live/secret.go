package live

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"

	"seedpipe/pkg/source"
	"seedpipe/pkg/text"
)

const (
	mask = "***"
	// shortestSecret keeps a value such as "1" from being masked all over a message.
	shortestSecret = 4
)

var (
	secretName = text.LazyRegexp(`(?i)token|secret|passw|(^|[-_])pass$|.pwd|key$|auth(orization)?$|` +
		`credential|cookie|signature|^sig$|webhook|seedpipe_notify`)
	userInfo = text.LazyRegexp(`://[^\s/]*@`)
)

// An Opener is a kind's Open.
type Opener = func(context.Context, source.Target) (*source.Source, error)

// Discreetly returns an Opener that masks the spec's secrets in all that open and its source
// say. We write none ourselves, but peers and libraries repeat them.
func Discreetly(open Opener) Opener {
	return func(ctx context.Context, target source.Target) (*source.Source, error) {
		hideSecrets := func(message string) string { return Hide(target.Spec, message) }
		src, err := open(ctx, target)
		if err != nil {
			return nil, source.RewordError(err, hideSecrets)
		}
		return src.Reword(hideSecrets), nil
	}
}

// Hide masks the spec's secrets in a message.
func Hide(spec source.Spec, message string) string {
	found := secretsOf(spec)
	var pairs []string
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }
	for _, secret := range slices.SortedFunc(maps.Keys(found), longestFirst) {
		pairs = append(pairs, secret, found[secret])
	}
	return userInfo().ReplaceAllString(strings.NewReplacer(pairs...).Replace(message), "://")
}

// secrets maps each secret to what is shown in its place.
type secrets map[string]string

func secretsOf(spec source.Spec) secrets {
	s := secrets{}
	s.addURL(spec.Location)
	for name, value := range source.ConfigOf[Request](spec.Options).Headers {
		if !strings.EqualFold(name, "Accept") && !strings.EqualFold(name, "Host") {
			s.add(value, mask)
			s.add(value[strings.LastIndex(value, " ")+1:], mask) // what follows "Bearer"
		}
	}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		s.addNamed(name, value)
	}
	program := source.ConfigOf[Program](spec.Options)
	for name, value := range program.Env {
		s.addNamed(name, value)
	}
	s.addArguments(program.Args)
	s.addArguments(spec.Via)
	for name, value := range spec.Variables {
		s.add(value, "${"+name+"}")
	}
	return s
}

func (s secrets) add(secret, shown string) {
	if len(secret) >= shortestSecret {
		s[secret], s[url.QueryEscape(secret)] = shown, shown
	}
}

func (s secrets) addNamed(name, value string) {
	if secretName().MatchString(name) && name != "OLDPWD" {
		s.add(value, mask)
	}
}

func (s secrets) addArguments(args []string) {
	for i, arg := range args {
		name, value, hasValue := strings.Cut(arg, "=")
		if hasValue {
			s.addNamed(name, value)
		} else if strings.HasPrefix(arg, "-") && i+1 < len(args) {
			s.addNamed(arg, args[i+1])
		}
		s.addURL(arg)
	}
}

func (s secrets) addURL(location string) {
	u, err := url.Parse(location)
	if err != nil || source.Scheme(location) == "" {
		return
	}
	if u.RawQuery != "" {
		s.add("?"+u.RawQuery, "")
	}
	for name, values := range u.Query() {
		s.addNamed(name, values[0])
	}
	for _, token := range source.PathTokens(u) {
		s.add("/"+token, "/"+mask)
	}
	if u.User == nil {
		return
	}
	password, _ := u.User.Password()
	s.add(base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password)), mask)
	if password == "" && strings.HasPrefix(u.Scheme, "http") {
		password = u.User.Username() // a token
	}
	if password != u.Scheme { // Masking the "postgres" of postgres:// would give it away.
		s.add(password, mask)
	}
}

// ErrBadURL does not quote the URL, because it cannot be told which part is secret.
var ErrBadURL = errors.New("the URL is malformed; " +
	"in a user name or password, write / as %2F, ? as %3F, # as %23, @ as %40 and % as %25")
