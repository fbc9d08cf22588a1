//go:build unix

package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const rentalsInMySQL = `
CREATE TABLE language (language_id tinyint unsigned AUTO_INCREMENT PRIMARY KEY, name char(20) NOT NULL);
CREATE TABLE film (film_id smallint unsigned AUTO_INCREMENT PRIMARY KEY, title varchar(128) NOT NULL, released year,
	language_id tinyint unsigned NOT NULL, rating enum('G', 'PG', 'R'), features set('Trailers', 'Deleted Scenes'),
	score double, credits json, KEY by_title (title), FOREIGN KEY (language_id) REFERENCES language (language_id));
CREATE TABLE client (client_id int AUTO_INCREMENT PRIMARY KEY, token binary(16), email varchar(50) NOT NULL UNIQUE,
	active boolean NOT NULL, rights bit(4), photo blob);
CREATE TABLE Payment (PaymentId int AUTO_INCREMENT PRIMARY KEY, client_id int NOT NULL, amount decimal(5,2) NOT NULL,
	paid datetime NOT NULL, FOREIGN KEY (client_id) REFERENCES client (client_id));
CREATE TABLE audit (what varchar(20), seen datetime(3));
CREATE TABLE tmp_import (line text);
CREATE VIEW film_list AS SELECT title FROM film;

CREATE TEMPORARY TABLE n AS WITH RECURSIVE r(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r WHERE i < 300) SELECT i FROM r;
INSERT INTO language VALUES (1, 'English'), (2, '日本語');
INSERT INTO film SELECT i, concat('Film ', i), 2006, 1 + i % 2, 1 + i % 3, i % 4, i / 7e0,
	json_object('minutes', i, 'by', json_array('Zoë')) FROM n;
INSERT INTO client SELECT i, unhex(left(sha2(i, 256), 32)), concat('c', i, '@example.org'), i % 9 > 0, i % 16, x'89504e00ff' FROM n;
INSERT INTO Payment SELECT i, i, 0.99 + i % 11, '2005-05-25 11:30:37' + INTERVAL i HOUR FROM n;
INSERT INTO audit SELECT concat('login ', i % 7), '2020-01-01 00:00:00.120' + INTERVAL i % 20 DAY FROM n`

// rentalsInPostgres is a faithful copy, in the schema and with the casts that a tool for migrations would choose.
const rentalsInPostgres = `
CREATE SCHEMA rentals; SET search_path = rentals; SET TimeZone = 'UTC';
CREATE TYPE rating AS ENUM ('G', 'PG', 'R'); CREATE TYPE feature AS ENUM ('Trailers', 'Deleted Scenes');
CREATE TABLE language (language_id smallserial PRIMARY KEY, name varchar(20) NOT NULL);
CREATE TABLE film (film_id serial PRIMARY KEY, title text NOT NULL, released int,
	language_id smallint NOT NULL REFERENCES language, rating rating, features feature[], score float8, credits jsonb);
CREATE INDEX film_title ON film (title);
CREATE INDEX ON film (language_id);
CREATE TABLE customer (client_id serial PRIMARY KEY, token uuid, email text NOT NULL UNIQUE,
	active boolean NOT NULL, rights bit(4), photo bytea);
CREATE TABLE payment (payment_id serial PRIMARY KEY, client_id int NOT NULL REFERENCES customer,
	amount numeric(5,2) NOT NULL, paid timestamptz NOT NULL, loaded_on date DEFAULT '2026-08-19');
CREATE INDEX ON payment (client_id);
CREATE TABLE audit (what text, seen timestamptz);
CREATE TABLE public.schema_migrations AS SELECT '20260819' AS version;

CREATE TEMPORARY TABLE n AS SELECT generate_series(1, 300) AS i;
INSERT INTO language (name) VALUES ('English'), ('日本語');
INSERT INTO film SELECT nextval('film_film_id_seq'), 'Film ' || i, 2006, 1 + i % 2, (enum_range(NULL::rating))[1 + i % 3],
	(ARRAY['{}', '{Trailers}', '{Deleted Scenes}', '{Trailers,Deleted Scenes}'])[1 + i % 4]::feature[],
	round(i / 7.0, 12), jsonb_build_object('by', ARRAY['Zoë'], 'minutes', i) FROM n;
INSERT INTO customer (token, email, active, rights, photo)
	SELECT left(encode(sha256(i::text::bytea), 'hex'), 32)::uuid,
		'c' || i || '@example.org', i % 9 > 0, (i % 16)::bit(4), '\x89504e00ff' FROM n;
INSERT INTO payment (client_id, amount, paid) SELECT i, 0.99 + i % 11, timestamptz '2005-05-25 11:30:37' + i * interval '1h' FROM n;
INSERT INTO audit SELECT 'login ' || i % 7, timestamptz '2020-01-01 00:00:00.120' + i % 20 * interval '1d' FROM n;`

// rentalFaults lie in the very columns whose harmless differences the advice must cure.
const rentalFaults = `
UPDATE film SET score = score + 0.01 WHERE film_id = 17;
UPDATE film SET score = 2.6 WHERE film_id = 18;
UPDATE film SET features = '{}' WHERE film_id = 3;
UPDATE customer SET email = 'c42@example.or' WHERE client_id = 42;
UPDATE payment SET paid = paid + interval '1h' WHERE payment_id = 99;
UPDATE payment SET amount = amount + 0.01 WHERE payment_id = 100;
DELETE FROM payment WHERE payment_id = 250;
INSERT INTO audit VALUES ('stray', NULL);
DROP INDEX film_title;
ALTER TABLE customer ALTER active DROP NOT NULL;
SELECT setval('payment_payment_id_seq', 1);`

var advisedFlag = regexp.MustCompile(`--(?:with|type|tolerance|round|ignore|trim|rename) (?:'[^']*'|[^\s;]+)`)

// followAdvice pastes every flag of the report into the command, until the report has no more.
func followAdvice(b *box, arguments string) string {
	b.t.Helper()
	const patience = 4
	for range patience {
		report := b.sh("fprint --values " + arguments + " | coherent --format text").stdout
		flags := advisedFlag.FindAllString(report, -1)
		if len(flags) == 0 {
			return arguments
		}
		arguments += " " + strings.Join(flags, " ")
	}
	b.t.Fatalf("the advice does not end: %s", arguments)
	return ""
}

// differingRecords returns each as "table: id", with the fields in which it has changed.
func differingRecords(b *box, arguments string) (found []string) {
	b.t.Helper()
	type divergence struct {
		OnlyIn map[string][]string `json:"only_in"`
		Values []struct {
			ID     string                    `json:"id"`
			Fields map[string]map[string]any `json:"fields"`
		} `json:"values"`
	}
	for _, verdict := range lines[struct {
		Object     string     `json:"object"`
		Divergence divergence `json:"divergence"`
	}](b.sh("fprint --values " + arguments + " | coherent").exits(1)) {
		for source, ids := range verdict.Divergence.OnlyIn {
			for _, id := range ids {
				id, _, _ = strings.Cut(id, " #") // A row without a key ends in its hash.
				found = append(found, fmt.Sprintf("%s: %s only in %s", verdict.Object, id, source))
			}
		}
		for _, changed := range verdict.Divergence.Values {
			for field := range changed.Fields {
				found = append(found, fmt.Sprintf("%s: %s %s", verdict.Object, changed.ID, field))
			}
		}
	}
	slices.Sort(found)
	return found
}

func TestAdviceLeadsToTheFaultsOfAMigration(t *testing.T) {
	b := newBox(t)
	old, _ := mysqlServers["MySQL"].started(t).database(t, "rentals", rentalsInMySQL)
	c := startPostgres(t)
	faithful := c.database(t, "faithful", rentalsInPostgres)
	faulty := c.database(t, "faulty", rentalsInPostgres+rentalFaults)

	advised := followAdvice(b, "old="+old+" new="+faulty)
	equal(t, strings.Count(advised, "rename_table"), 1)
	equal(t, differingRecords(b, advised), []string{
		"audit: what=stray only in new",
		"client: 42 email",
		"film: 17 score",
		"film: 18 score",
		"film: 3 features",
		"payment: 100 amount",
		"payment: 250 only in old",
		"payment: 99 paid",
	})
	equal(t, differingRecords(b, advised+" --structure"), []string{
		"client: column active nullable",
		"film: index (title) only in old",
		"payment: sequence of paymentid is behind its values only in new",
	})

	mended := strings.Replace(advised, faulty, faithful, 1)
	b.sh("fprint " + mended + " | coherent --format text").exits(0).prints("5 of 5 tables agree")
	b.sh("fprint " + mended + " --structure | coherent --format text").exits(0).
		prints("5 of 5 tables agree (structure, not rows)")
}
