package postgres

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"seedpipe/pkg/record"
	"seedpipe/pkg/source"
	"seedpipe/pkg/source/live"
)

// begin starts the snapshot, and fixes each setting that shapes a value or
// could hide a row. They are local to the transaction, as a pooler needs.
const begin = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
SET LOCAL TimeZone = 'UTC';
SET LOCAL DateStyle = 'ISO, YMD';
SET LOCAL IntervalStyle = 'postgres';
SET LOCAL extra_float_digits = 3;
SET LOCAL bytea_output = 'hex';
SET LOCAL row_security = off;
SET LOCAL synchronize_seqscans = off;
SET LOCAL statement_timeout = 0;
SET LOCAL idle_in_transaction_session_timeout = 0;
SET LOCAL lock_timeout = %d`

// catalogRoom lets the server's own messages pass a small --max-record.
const catalogRoom = 64 << 10

func (t *table) connect(ctx context.Context) error {
	config, err := parseURL(t.spec.Location)
	if err != nil {
		return err
	}
	config.RuntimeParams["client_encoding"] = "UTF8"
	if config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = "seedpipe"
	}
	config.MaxProtocolMessageBodyLen = int(min(t.spec.MaxRecord, math.MaxInt32-catalogRoom)) + catalogRoom
	config.BuildFrontend = func(r io.Reader, w io.Writer) *pgproto3.Frontend {
		return pgproto3.NewFrontend(bufio.NewReaderSize(t.dog.Reader(r), batchSize), w)
	}
	if t.conn, err = pgconn.ConnectConfig(ctx, config); err != nil {
		return err
	}
	// The server gives up on a lock before we give up on the server, and says why.
	lockTimeout := min(max(1, t.spec.Timeout.Milliseconds()*8/10), math.MaxInt32)
	return t.conn.Exec(ctx, fmt.Sprintf(begin, lockTimeout)).Close()
}

// parseURL refuses a URL in which a piece of the password could pass for a host
// or a database, and so come back in a message.
func parseURL(location string) (*pgconn.Config, error) {
	_, rest, _ := strings.Cut(location, "://")
	authority := rest[:strings.IndexAny(rest+"/", "/?#")]
	userInfo := authority[:max(0, strings.LastIndex(authority, "@"))]
	path, _, _ := strings.Cut(rest[len(authority):], "=")
	if _, err := url.PathUnescape(userInfo); err != nil || strings.Contains(path, "@") {
		return nil, live.ErrBadURL
	}
	config, err := pgconn.ParseConfig("postgres://" + strings.ReplaceAll(userInfo, "@", "%40") + rest[len(userInfo):])
	if e, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		e.ConnString = ""
		return nil, errors.New(strings.Replace(e.Error(), "``", "the URL or the PG* variables", 1))
	}
	return config, err
}

// Close also cancels a query that is still running.
func (t *table) Close() error {
	t.dog.Stop()
	if t.conn == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), 500*time.Millisecond)
	defer cancel()
	if t.conn.IsBusy() {
		_ = t.conn.CancelRequest(ctx) // Failing that, the server notices at its next write.
	}
	t.conn.Close(ctx)
	select {
	case <-t.conn.CleanupDone():
	case <-ctx.Done():
		t.conn.Conn().Close()
	}
	return nil
}

// explain words an error of pgx or of the server as one line.
func explain(err error, spec source.Spec) error {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return serverError(e)
	}
	if _, ok := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); ok {
		return record.TooLarge(spec.MaxRecord)
	}
	if e, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		attempts := slices.Compact(strings.Split(e.Unwrap().Error(), "\n"))
		return errors.New("cannot connect: " + strings.Join(attempts, "; "))
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) || errors.Is(err, pgconn.ErrConnClosed) {
		return errors.New("the server closed the connection before the last row")
	}
	return err
}

func serverError(e *pgconn.PgError) error {
	remedy := ""
	switch {
	case e.Code == "55P03":
		return errors.New("the table is locked by another session; try again, or raise --timeout")
	case e.Code == "28P01":
		remedy = "; give the password in the URL, PGPASSWORD or ~/.pgpass"
	case e.Code == "42501" && e.Routine == "check_enable_rls":
		remedy = "; rows could be hidden, so connect as the owner or a role with BYPASSRLS, or read a view"
	}
	return fmt.Errorf("the server says: %s (SQLSTATE %s)%s", e.Message, e.Code, remedy)
}
