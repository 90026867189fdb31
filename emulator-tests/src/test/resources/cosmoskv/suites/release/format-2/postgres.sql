--
-- PostgreSQL database dump
--


-- Dumped from database version 15.20 (Debian 15.20-0+deb12u1)
-- Dumped by pg_dump version 15.20 (Debian 15.20-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: cosmoskv; Type: SCHEMA; Schema: -; Owner: -
--

CREATE SCHEMA cosmoskv;


--
-- Name: _write_1_aa267ad216867432(bigint, bigint[], text[], integer[], integer[], integer[], integer[], integer[], integer[]); Type: FUNCTION; Schema: cosmoskv; Owner: -
--

CREATE FUNCTION cosmoskv._write_1_aa267ad216867432(not_after bigint, locks bigint[], op text[], guarded integer[], added integer[], queued integer[], deleted integer[], replaced integer[], created integer[]) RETURNS integer
    LANGUAGE plpgsql
    SET lock_timeout TO '1s'
    SET plan_cache_mode TO 'force_generic_plan'
    SET enable_seqscan TO 'off'
    AS $$
DECLARE
  lock bigint;
  done text;
  failed integer;
  n integer;
  sums jsonb;
  amount record;
BEGIN
  FOREACH lock IN ARRAY locks LOOP
    done := CASE lock & 1 WHEN 1 THEN pg_advisory_xact_lock(lock >> 1)
      ELSE pg_advisory_xact_lock_shared(lock >> 1) END;
  END LOOP;
  IF date_part('epoch', clock_timestamp()) * 1000 > not_after
      OR current_setting('transaction_isolation') <> 'read committed' THEN
    RETURN NULL;
  END IF;

  SELECT CASE WHEN held IS NULL THEN -i ELSE i END INTO failed
    FROM (
      SELECT i, (
        SELECT version || ' ' || stamp FROM "cosmoskv"._items
        WHERE pk = op[i][1] AND part = op[i][2] AND sk = op[i][3] AND digest = op[i][4]) AS held
      FROM (SELECT unnest(guarded) AS i) steps OFFSET 0) found
    WHERE CASE op[i][5] WHEN 'any' THEN held IS NULL ELSE held IS DISTINCT FROM op[i][5] END
    LIMIT 1;

  FOREACH n IN ARRAY added LOOP
    EXIT WHEN n >= abs(failed);
    SELECT data::jsonb INTO sums FROM "cosmoskv"._items
      WHERE pk = op[n][1] AND part = op[n][2] AND sk = op[n][3] AND digest = op[n][4]
        AND revision = op[n][8]::integer AND (expires_at IS NULL OR expires_at > op[n][9]::bigint);
    FOR amount IN SELECT key, value::numeric FROM jsonb_each(op[n][10]::jsonb) LOOP
      IF jsonb_typeof(sums -> amount.key) IS DISTINCT FROM 'number' THEN
        RETURN n;
      ELSIF abs((sums -> amount.key)::numeric + amount.value) > 9007199254740991 THEN
        RETURN n;
      END IF;
      sums := sums || jsonb_build_object(amount.key, (sums -> amount.key)::numeric + amount.value);
    END LOOP;
    IF sums IS NULL THEN
      RETURN n;
    END IF;
    op[n][10] := sums::text;
  END LOOP;
  IF failed IS NOT NULL THEN
    RETURN failed;
  END IF;

  FOREACH n IN ARRAY added LOOP
    UPDATE "cosmoskv"._items SET version = version + 1, stamp = op[n][7], data = op[n][10]
      WHERE pk = op[n][1] AND part = op[n][2] AND sk = op[n][3] AND digest = op[n][4];
  END LOOP;
  FOREACH n IN ARRAY queued LOOP
    CONTINUE WHEN op[n][16] <> '-1';
    op[n][16] := 1 + greatest(
      18446744073709551615,
      (SELECT max(rank) FROM "cosmoskv"._items WHERE slot0 = op[n][11] AND rank IS NOT NULL),
      (SELECT max(op[i][16]::numeric) FROM unnest(queued) i WHERE i < n AND op[i][11] = op[n][11]));
  END LOOP;
  FOREACH n IN ARRAY deleted LOOP
    DELETE FROM "cosmoskv"._items
      WHERE pk = op[n][1] AND part = op[n][2] AND sk = op[n][3] AND digest = op[n][4];
  END LOOP;
  FOREACH n IN ARRAY replaced LOOP
    UPDATE "cosmoskv"._items
      SET version = op[n][6]::bigint, stamp = op[n][7], revision = op[n][8]::integer,
        expires_at = op[n][9]::bigint, data = op[n][10], slot0 = op[n][11], slot1 = op[n][12],
        slot2 = op[n][13], slot3 = op[n][14], whole = string_to_array(op[n][15], E'\n', ''),
        rank = op[n][16]::numeric
      WHERE pk = op[n][1] AND part = op[n][2] AND sk = op[n][3] AND digest = op[n][4];
    IF NOT FOUND THEN
      created := created || n;
    END IF;
  END LOOP;
  IF created <> '{}' THEN
    INSERT INTO "cosmoskv"._items
      (pk, part, sk, digest, version, stamp, revision, expires_at, data,
        slot0, slot1, slot2, slot3, whole, rank)
      SELECT op[i][1], op[i][2], op[i][3], op[i][4], op[i][6]::bigint, op[i][7],
        op[i][8]::integer, op[i][9]::bigint, op[i][10], op[i][11], op[i][12], op[i][13],
        op[i][14], string_to_array(op[i][15], E'\n', ''), op[i][16]::numeric
      FROM (SELECT unnest(created) AS i) steps;
  END IF;
  RETURN 0;
END $$;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: _items; Type: TABLE; Schema: cosmoskv; Owner: -
--

CREATE TABLE cosmoskv._items (
    version bigint NOT NULL,
    expires_at bigint,
    revision integer NOT NULL,
    pk text NOT NULL COLLATE pg_catalog."C",
    part text NOT NULL COLLATE pg_catalog."C",
    sk text NOT NULL COLLATE pg_catalog."C",
    digest text NOT NULL COLLATE pg_catalog."C",
    stamp text NOT NULL,
    slot0 text COLLATE pg_catalog."C",
    slot1 text COLLATE pg_catalog."C",
    slot2 text COLLATE pg_catalog."C",
    slot3 text COLLATE pg_catalog."C",
    whole text[] COLLATE pg_catalog."C",
    rank numeric,
    data text NOT NULL
)
WITH (fillfactor='90', autovacuum_vacuum_scale_factor='0.05');


--
-- Name: TABLE _items; Type: COMMENT; Schema: cosmoskv; Owner: -
--

COMMENT ON TABLE cosmoskv._items IS 'cosmos-kv 1';


--
-- Name: _views; Type: TABLE; Schema: cosmoskv; Owner: -
--

CREATE TABLE cosmoskv._views (
    pk text NOT NULL,
    name text NOT NULL,
    columns text NOT NULL,
    digest text NOT NULL
);


--
-- Name: bookings; Type: VIEW; Schema: cosmoskv; Owner: -
--

CREATE VIEW cosmoskv.bookings WITH (security_barrier='true') AS
 SELECT replace(replace(_items.part, (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS _partition,
    (replace(replace((parsed.item ->> 'id'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)))::uuid AS id,
    (replace(replace((parsed.item ->> 'room'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)))::bigint AS room,
    replace(replace((parsed.item ->> 'guest'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS guest,
        CASE
            WHEN (replace(replace((parsed.item ->> 'placed'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) ~ '^(-|0000-)'::text) THEN '-infinity'::timestamp with time zone
            WHEN (replace(replace((parsed.item ->> 'placed'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) !~ '^[0-9]{4}-'::text) THEN 'infinity'::timestamp with time zone
            ELSE ((("left"("substring"(replace(replace((parsed.item ->> 'placed'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)), '^[0-9-]+T[0-9:.]+'::text), 26))::timestamp without time zone - (COALESCE("substring"(replace(replace((parsed.item ->> 'placed'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)), 'T[0-9:.]+([+-][0-9:]+)'::text), '0'::text))::interval) AT TIME ZONE 'UTC'::text)
        END AS placed,
        CASE
            WHEN ((length(replace(replace((parsed.item ->> 'price'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1))) + COALESCE(("substring"(replace(replace((parsed.item ->> 'price'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)), 'E[+-]?([0-9]+)'::text))::bigint, (0)::bigint)) > 16000) THEN 'NaN'::numeric
            ELSE (replace(replace((parsed.item ->> 'price'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)))::numeric
        END AS price
   FROM cosmoskv._items,
    LATERAL ( SELECT ('{}'::jsonb || (_items.data)::jsonb) AS "?column?"
         OFFSET 0) parsed(item)
  WHERE ((_items.pk = 'bookings#'::text) AND ((_items.expires_at IS NULL) OR ((_items.expires_at)::double precision > (date_part('epoch'::text, statement_timestamp()) * (1000)::double precision))));


--
-- Name: bookmarks; Type: VIEW; Schema: cosmoskv; Owner: -
--

CREATE VIEW cosmoskv.bookmarks WITH (security_barrier='true') AS
 SELECT replace(replace(_items.part, (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS _partition,
    replace(replace((parsed.item ->> 'plain'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS plain,
    replace(replace((parsed.item ->> 'sealed'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS sealed,
    replace(replace((parsed.item ->> '@key'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS "@key"
   FROM cosmoskv._items,
    LATERAL ( SELECT ('{}'::jsonb || (_items.data)::jsonb) AS "?column?"
         OFFSET 0) parsed(item)
  WHERE ((_items.pk = 'bookmarks#'::text) AND ((_items.expires_at IS NULL) OR ((_items.expires_at)::double precision > (date_part('epoch'::text, statement_timestamp()) * (1000)::double precision))));


--
-- Name: guests; Type: VIEW; Schema: cosmoskv; Owner: -
--

CREATE VIEW cosmoskv.guests WITH (security_barrier='true') AS
 SELECT replace(replace(_items.part, (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS _partition,
    replace(replace((parsed.item ->> 'id'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS id,
    replace(replace((parsed.item ->> 'name'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS name,
    replace(replace((parsed.item ->> 'city'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS city,
    replace(replace((parsed.item ->> 'email'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS email,
    replace(replace((parsed.item ->> 'tier'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS tier,
    (replace(replace((parsed.item ->> 'payment'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)))::json AS payment,
    (replace(replace((parsed.item ->> 'addresses'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)))::json AS addresses,
        CASE
            WHEN ((parsed.item ->> 'tags'::text) IS NOT NULL) THEN ARRAY( SELECT element.value AS element
               FROM json_array_elements_text((replace(replace((parsed.item ->> 'tags'::text), '\\'::text, '\u005c'::text), '\u0000'::text, '\ufffd'::text))::json) element(value))
            ELSE NULL::text[]
        END AS tags,
    replace(replace((parsed.item ->> 'domain'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS domain,
    (replace(replace((parsed.item ->> '@version'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)))::bigint AS "@version",
    (replace(replace((parsed.item ->> '@oldest'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)))::bigint AS "@oldest",
    (replace(replace((parsed.item ->> '@was'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)))::json AS "@was"
   FROM cosmoskv._items,
    LATERAL ( SELECT ('{}'::jsonb || (_items.data)::jsonb) AS "?column?"
         OFFSET 0) parsed(item)
  WHERE ((_items.pk = 'guests#'::text) AND ((_items.expires_at IS NULL) OR ((_items.expires_at)::double precision > (date_part('epoch'::text, statement_timestamp()) * (1000)::double precision))) AND
        CASE
            WHEN (strpos(_items.data, '"@deleted"'::text) = 0) THEN true
            ELSE (((_items.data)::jsonb -> '@deleted'::text) IS DISTINCT FROM 'true'::jsonb)
        END);


--
-- Name: holds; Type: VIEW; Schema: cosmoskv; Owner: -
--

CREATE VIEW cosmoskv.holds WITH (security_barrier='true') AS
 SELECT replace(replace(_items.part, (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS _partition,
    replace(replace((parsed.item ->> 'id'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS id,
    replace(replace((parsed.item ->> 'code'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS code,
        CASE
            WHEN (replace(replace((parsed.item ->> 'taken'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) ~ '^(-|0000-)'::text) THEN '-infinity'::timestamp with time zone
            WHEN (replace(replace((parsed.item ->> 'taken'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) !~ '^[0-9]{4}-'::text) THEN 'infinity'::timestamp with time zone
            ELSE ((("left"("substring"(replace(replace((parsed.item ->> 'taken'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)), '^[0-9-]+T[0-9:.]+'::text), 26))::timestamp without time zone - (COALESCE("substring"(replace(replace((parsed.item ->> 'taken'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)), 'T[0-9:.]+([+-][0-9:]+)'::text), '0'::text))::interval) AT TIME ZONE 'UTC'::text)
        END AS taken
   FROM cosmoskv._items,
    LATERAL ( SELECT ('{}'::jsonb || (_items.data)::jsonb) AS "?column?"
         OFFSET 0) parsed(item)
  WHERE ((_items.pk = 'holds#'::text) AND ((_items.expires_at IS NULL) OR ((_items.expires_at)::double precision > (date_part('epoch'::text, statement_timestamp()) * (1000)::double precision))));


--
-- Name: outbox.notices; Type: VIEW; Schema: cosmoskv; Owner: -
--

CREATE VIEW cosmoskv."outbox.notices" WITH (security_barrier='true') AS
 SELECT replace(replace(_items.part, (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS _partition,
    (replace(replace((parsed.item ->> 'number'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)))::bigint AS number,
    replace(replace((parsed.item ->> '@key'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS "@key",
    replace(replace((parsed.item ->> '@of'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS "@of",
    replace(replace((parsed.item ->> '@queue'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS "@queue",
    replace(replace((parsed.item ->> '@order'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS "@order",
    (replace(replace((parsed.item ->> '@tries'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)))::bigint AS "@tries",
    (replace(replace((parsed.item ->> '@due'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)))::bigint AS "@due",
    replace(replace((parsed.item ->> '@claim'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS "@claim",
    replace(replace((parsed.item ->> '@error'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS "@error",
    replace(replace((parsed.item ->> 'language'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS language
   FROM cosmoskv._items,
    LATERAL ( SELECT ('{"language": "en"}'::jsonb || (_items.data)::jsonb) AS "?column?"
         OFFSET 0) parsed(item)
  WHERE ((_items.pk = 'outbox.notices#'::text) AND ((_items.expires_at IS NULL) OR ((_items.expires_at)::double precision > (date_part('epoch'::text, statement_timestamp()) * (1000)::double precision))));


--
-- Name: readings; Type: VIEW; Schema: cosmoskv; Owner: -
--

CREATE VIEW cosmoskv.readings WITH (security_barrier='true') AS
 SELECT replace(replace(_items.part, (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS _partition,
        CASE
            WHEN ((length(replace(replace((parsed.item ->> 'id'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1))) + COALESCE(("substring"(replace(replace((parsed.item ->> 'id'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)), 'E[+-]?([0-9]+)'::text))::bigint, (0)::bigint)) > 16000) THEN 'NaN'::numeric
            ELSE (replace(replace((parsed.item ->> 'id'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)))::numeric
        END AS id,
    replace(replace((parsed.item ->> 'unit'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS unit,
    (replace(replace((parsed.item ->> 'notes'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)))::json AS notes,
        CASE
            WHEN ((parsed.item ->> 'days'::text) IS NOT NULL) THEN ARRAY( SELECT
                    CASE
                        WHEN (element.value ~ '^(-|0000-)'::text) THEN '-infinity'::date
                        WHEN (element.value !~ '^[0-9]{4}-'::text) THEN 'infinity'::date
                        ELSE (element.value)::date
                    END AS element
               FROM json_array_elements_text((replace(replace((parsed.item ->> 'days'::text), '\\'::text, '\u005c'::text), '\u0000'::text, '\ufffd'::text))::json) element(value))
            ELSE NULL::date[]
        END AS days,
    replace(replace((parsed.item ->> 'text'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS text,
    (replace(replace((parsed.item ->> 'whole'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)))::bigint AS whole,
    (replace(replace((parsed.item ->> 'real'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)))::double precision AS "real",
    (replace(replace((parsed.item ->> 'flag'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)))::boolean AS flag,
        CASE
            WHEN ((length(replace(replace((parsed.item ->> 'amount'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1))) + COALESCE(("substring"(replace(replace((parsed.item ->> 'amount'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)), 'E[+-]?([0-9]+)'::text))::bigint, (0)::bigint)) > 16000) THEN 'NaN'::numeric
            ELSE (replace(replace((parsed.item ->> 'amount'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)))::numeric
        END AS amount,
    (replace(replace((parsed.item ->> 'big'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)))::numeric AS big,
        CASE
            WHEN (replace(replace((parsed.item ->> 'at'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) ~ '^(-|0000-)'::text) THEN '-infinity'::timestamp with time zone
            WHEN (replace(replace((parsed.item ->> 'at'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) !~ '^[0-9]{4}-'::text) THEN 'infinity'::timestamp with time zone
            ELSE ((("left"("substring"(replace(replace((parsed.item ->> 'at'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)), '^[0-9-]+T[0-9:.]+'::text), 26))::timestamp without time zone - (COALESCE("substring"(replace(replace((parsed.item ->> 'at'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)), 'T[0-9:.]+([+-][0-9:]+)'::text), '0'::text))::interval) AT TIME ZONE 'UTC'::text)
        END AS at,
        CASE
            WHEN (replace(replace((parsed.item ->> 'day'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) ~ '^(-|0000-)'::text) THEN '-infinity'::date
            WHEN (replace(replace((parsed.item ->> 'day'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) !~ '^[0-9]{4}-'::text) THEN 'infinity'::date
            ELSE (replace(replace((parsed.item ->> 'day'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)))::date
        END AS day,
    ("left"(replace(replace((parsed.item ->> 'time'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)), 15))::time without time zone AS "time",
        CASE
            WHEN (replace(replace((parsed.item ->> 'local'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) ~ '^(-|0000-)'::text) THEN '-infinity'::timestamp without time zone
            WHEN (replace(replace((parsed.item ->> 'local'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) !~ '^[0-9]{4}-'::text) THEN 'infinity'::timestamp without time zone
            ELSE ("left"(replace(replace((parsed.item ->> 'local'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)), 26))::timestamp without time zone
        END AS local,
        CASE
            WHEN (replace(replace((parsed.item ->> 'offset'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) ~ '^(-|0000-)'::text) THEN '-infinity'::timestamp with time zone
            WHEN (replace(replace((parsed.item ->> 'offset'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) !~ '^[0-9]{4}-'::text) THEN 'infinity'::timestamp with time zone
            ELSE ((("left"("substring"(replace(replace((parsed.item ->> 'offset'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)), '^[0-9-]+T[0-9:.]+'::text), 26))::timestamp without time zone - (COALESCE("substring"(replace(replace((parsed.item ->> 'offset'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)), 'T[0-9:.]+([+-][0-9:]+)'::text), '0'::text))::interval) AT TIME ZONE 'UTC'::text)
        END AS "offset",
        CASE
            WHEN (replace(replace((parsed.item ->> 'zoned'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) ~ '^(-|0000-)'::text) THEN '-infinity'::timestamp with time zone
            WHEN (replace(replace((parsed.item ->> 'zoned'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) !~ '^[0-9]{4}-'::text) THEN 'infinity'::timestamp with time zone
            ELSE ((("left"("substring"(replace(replace((parsed.item ->> 'zoned'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)), '^[0-9-]+T[0-9:.]+'::text), 26))::timestamp without time zone - (COALESCE("substring"(replace(replace((parsed.item ->> 'zoned'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)), 'T[0-9:.]+([+-][0-9:]+)'::text), '0'::text))::interval) AT TIME ZONE 'UTC'::text)
        END AS zoned,
        CASE
            WHEN (replace(replace((parsed.item ->> 'month'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) ~ '^(-|0000-)'::text) THEN '-infinity'::date
            WHEN (replace(replace((parsed.item ->> 'month'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) !~ '^[0-9]{4}-'::text) THEN 'infinity'::date
            ELSE ((replace(replace((parsed.item ->> 'month'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) || '-01'::text))::date
        END AS month,
    (replace(replace((parsed.item ->> 'span'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)))::numeric AS span,
    (replace(replace((parsed.item ->> 'uuid'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)))::uuid AS uuid,
    ( SELECT substr(varbit_send((COALESCE(string_agg((((strpos('0123456789ABCDEFGHIJKLMNOPQRSTUV'::text, digit.digit) - 1))::bit(5))::text, ''::text), ''::text))::bit varying), 5, ((length(replace(replace((parsed.item ->> 'bytes'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1))) * 5) / 8)) AS substr
           FROM unnest(string_to_array(replace(replace((parsed.item ->> 'bytes'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)), NULL::text)) digit(digit)) AS bytes,
    replace(replace((parsed.item ->> 'sky'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS sky,
        CASE
            WHEN ((length(replace(replace((parsed.item ->> 'fee'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1))) + COALESCE(("substring"(replace(replace((parsed.item ->> 'fee'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)), 'E[+-]?([0-9]+)'::text))::bigint, (0)::bigint)) > 16000) THEN 'NaN'::numeric
            ELSE (replace(replace((parsed.item ->> 'fee'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)))::numeric
        END AS fee
   FROM cosmoskv._items,
    LATERAL ( SELECT ('{"fee": "1.50", "unit": "kWh"}'::jsonb || (_items.data)::jsonb) AS "?column?"
         OFFSET 0) parsed(item)
  WHERE ((_items.pk = 'readings#'::text) AND ((_items.expires_at IS NULL) OR ((_items.expires_at)::double precision > (date_part('epoch'::text, statement_timestamp()) * (1000)::double precision))));


--
-- Name: rooms; Type: VIEW; Schema: cosmoskv; Owner: -
--

CREATE VIEW cosmoskv.rooms WITH (security_barrier='true') AS
 SELECT replace(replace(_items.part, (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS _partition,
    (replace(replace((parsed.item ->> 'number'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)))::bigint AS number,
    replace(replace((parsed.item ->> 'name'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS title,
    (replace(replace((parsed.item ->> 'colour'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)))::json AS colour,
    (replace(replace((parsed.item ->> 'bed'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)))::json AS bed,
        CASE
            WHEN ((parsed.item ->> 'features'::text) IS NOT NULL) THEN ARRAY( SELECT element.value AS element
               FROM json_array_elements_text((replace(replace((parsed.item ->> 'features'::text), '\\'::text, '\u005c'::text), '\u0000'::text, '\ufffd'::text))::json) element(value))
            ELSE NULL::text[]
        END AS features,
    (replace(replace((parsed.item ->> 'views'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)))::bigint AS views,
    replace(replace((parsed.item ->> 'wing'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS wing
   FROM cosmoskv._items,
    LATERAL ( SELECT ('{"wing": "main", "views": 0}'::jsonb || (_items.data)::jsonb) AS "?column?"
         OFFSET 0) parsed(item)
  WHERE ((_items.pk = 'chambers#'::text) AND ((_items.expires_at IS NULL) OR ((_items.expires_at)::double precision > (date_part('epoch'::text, statement_timestamp()) * (1000)::double precision))));


--
-- Name: totals.lock; Type: VIEW; Schema: cosmoskv; Owner: -
--

CREATE VIEW cosmoskv."totals.lock" WITH (security_barrier='true') AS
 SELECT replace(replace(_items.part, (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS _partition,
    replace(replace((parsed.item ->> 'id'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS id,
    (replace(replace((parsed.item ->> 'round'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)))::bigint AS round,
        CASE
            WHEN ((parsed.item ->> 'items'::text) IS NOT NULL) THEN ARRAY( SELECT element.value AS element
               FROM json_array_elements_text((replace(replace((parsed.item ->> 'items'::text), '\\'::text, '\u005c'::text), '\u0000'::text, '\ufffd'::text))::json) element(value))
            ELSE NULL::text[]
        END AS items,
    (replace(replace((parsed.item ->> 'at'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)))::bigint AS at
   FROM cosmoskv._items,
    LATERAL ( SELECT ('{}'::jsonb || (_items.data)::jsonb) AS "?column?"
         OFFSET 0) parsed(item)
  WHERE ((_items.pk = 'totals.lock#'::text) AND ((_items.expires_at IS NULL) OR ((_items.expires_at)::double precision > (date_part('epoch'::text, statement_timestamp()) * (1000)::double precision))));


--
-- Name: totals.log; Type: VIEW; Schema: cosmoskv; Owner: -
--

CREATE VIEW cosmoskv."totals.log" WITH (security_barrier='true') AS
 SELECT replace(replace(_items.part, (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS _partition,
    replace(replace((parsed.item ->> 'id'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS id,
    replace(replace((parsed.item ->> 'data'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS data
   FROM cosmoskv._items,
    LATERAL ( SELECT ('{}'::jsonb || (_items.data)::jsonb) AS "?column?"
         OFFSET 0) parsed(item)
  WHERE ((_items.pk = 'totals.log#'::text) AND ((_items.expires_at IS NULL) OR ((_items.expires_at)::double precision > (date_part('epoch'::text, statement_timestamp()) * (1000)::double precision))));


--
-- Name: totals.setAside; Type: VIEW; Schema: cosmoskv; Owner: -
--

CREATE VIEW cosmoskv."totals.setAside" WITH (security_barrier='true') AS
 SELECT replace(replace(_items.part, (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS _partition,
    replace(replace((parsed.item ->> 'id'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS id,
    replace(replace((parsed.item ->> 'data'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS data,
    replace(replace((parsed.item ->> 'reason'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS reason,
    (replace(replace((parsed.item ->> 'at'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)))::bigint AS at
   FROM cosmoskv._items,
    LATERAL ( SELECT ('{}'::jsonb || (_items.data)::jsonb) AS "?column?"
         OFFSET 0) parsed(item)
  WHERE ((_items.pk = 'totals.setAside#'::text) AND ((_items.expires_at IS NULL) OR ((_items.expires_at)::double precision > (date_part('epoch'::text, statement_timestamp()) * (1000)::double precision))));


--
-- Name: totals.values; Type: VIEW; Schema: cosmoskv; Owner: -
--

CREATE VIEW cosmoskv."totals.values" WITH (security_barrier='true') AS
 SELECT replace(replace(_items.part, (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS _partition,
    replace(replace((parsed.item ->> 'total'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS total,
    (replace(replace((parsed.item ->> 'bucket'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)))::bigint AS bucket,
    replace(replace((parsed.item ->> 'group'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)) AS "group",
    (replace(replace((parsed.item ->> 'measures'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)))::json AS measures,
    (replace(replace((parsed.item ->> 'round'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)))::bigint AS round,
    (replace(replace((parsed.item ->> 'expiresAt'::text), (chr(1) || '0'::text), chr(65533)), (chr(1) || '1'::text), chr(1)))::bigint AS "expiresAt"
   FROM cosmoskv._items,
    LATERAL ( SELECT ('{}'::jsonb || (_items.data)::jsonb) AS "?column?"
         OFFSET 0) parsed(item)
  WHERE ((_items.pk = 'totals.values#'::text) AND ((_items.expires_at IS NULL) OR ((_items.expires_at)::double precision > (date_part('epoch'::text, statement_timestamp()) * (1000)::double precision))));


--
-- Data for Name: _items; Type: TABLE DATA; Schema: cosmoskv; Owner: -
--

INSERT INTO cosmoskv._items VALUES
	(1, NULL, 1, '_settings#', '', 'schema.outbox#', '', '01QAN7HYM0DA798RDRZC6B2ZN1', NULL, NULL, NULL, NULL, NULL, NULL, '{"name":"schema.outbox","value":"{\"format\":2,\"generation\":2,\"schema\":{\"id\":\"outbox\",\"version\":2,\"tables\":[{\"name\":\"outbox.notices\",\"columns\":[{\"name\":\"number\",\"type\":\"integer\",\"nullable\":true},{\"name\":\"language\",\"type\":\"string\",\"default\":\"en\"},{\"name\":\"@key\",\"type\":\"string\"},{\"name\":\"@of\",\"type\":\"string\",\"maxLength\":2048},{\"name\":\"@queue\",\"type\":\"string\"},{\"name\":\"@order\",\"type\":\"string\",\"nullable\":true},{\"name\":\"@tries\",\"type\":\"integer\",\"nullable\":true},{\"name\":\"@due\",\"type\":\"integer\",\"nullable\":true},{\"name\":\"@claim\",\"type\":\"string\",\"nullable\":true},{\"name\":\"@error\",\"type\":\"string\",\"nullable\":true}],\"key\":[\"@key\"],\"indexes\":[],\"history\":[{\"version\":1,\"path\":\"\",\"type\":\"record\",\"names\":[\"number\"]},{\"version\":1,\"path\":\"language\",\"type\":\"String\"},{\"version\":1,\"path\":\"number\",\"type\":\"int\"}]}],\"definitions\":[{\"kind\":\"topic\",\"name\":\"notices\",\"data\":{\"consumers\":[\"audit\",\"mail\"]}}]},\"intactSince\":1,\"tables\":[{\"revision\":2,\"mayExpire\":false,\"table\":{\"name\":\"outbox.notices\",\"columns\":[{\"name\":\"number\",\"type\":\"integer\",\"nullable\":true},{\"name\":\"language\",\"type\":\"string\",\"default\":\"en\"},{\"name\":\"@key\",\"type\":\"string\"},{\"name\":\"@of\",\"type\":\"string\",\"maxLength\":2048},{\"name\":\"@queue\",\"type\":\"string\"},{\"name\":\"@order\",\"type\":\"string\",\"nullable\":true},{\"name\":\"@tries\",\"type\":\"integer\",\"nullable\":true},{\"name\":\"@due\",\"type\":\"integer\",\"nullable\":true},{\"name\":\"@claim\",\"type\":\"string\",\"nullable\":true},{\"name\":\"@error\",\"type\":\"string\",\"nullable\":true}],\"key\":[\"@key\"],\"indexes\":[],\"history\":[{\"version\":1,\"path\":\"\",\"type\":\"record\",\"names\":[\"number\"]},{\"version\":1,\"path\":\"language\",\"type\":\"String\"},{\"version\":1,\"path\":\"number\",\"type\":\"int\"}]},\"indexes\":[]}]}"}'),
	(0, NULL, 1, 'readings#', '', '0500000000004:#', '', '01QAN44300J8B7VDJ4W344KVKT', 'readings#bySpan#1#kWh#04999999999984:#0500000000004:#', NULL, NULL, NULL, NULL, NULL, '{"id":"-0.5","unit":"kWh","notes":"{\"b\": 1.50, \"a\": [null]}","days":"[\"2030-05-02\",\"2030-05-01\"]","text":"a\u00010b #$","whole":"-9223372036854775808","real":"-0.0","flag":false,"amount":"-19.90","big":"-7","at":"1969-12-31T23:59:59.000000001Z","day":"-49999999956-03-15","time":"09:30","local":"2021-01-03T09:30","offset":"2021-01-03T09:30+05:45","zoned":"2021-10-31T01:30Z[Africa/Abidjan]","month":"1999-12","span":"-1.5","uuid":"00000000-0000-0001-0000-000000000002","bytes":"000G","sky":"CLEAR"}'),
	(0, NULL, 1, 'readings#byAll#1#', '', 'a$00b$20$23$24#000000000000000080000000000000000049999999998800:#0499999999992:#1969-12-31T23:59:59.000000001Z#-49999999956-03-15#09:30#2021-01-03T09:30#2021-01-03T03:45:00.000000000Z#2021-10-31T01:30:00.000000000Z#1999-12-01#04999999999984:#00000000-0000-0001-0000-000000000002#000G#CLEAR#', '', '01QAN44300J8B7VDJ4W344KVKT', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"-0.5","unit":"kWh","notes":"{\"b\": 1.50, \"a\": [null]}","days":"[\"2030-05-02\",\"2030-05-01\"]","text":"a\u00010b #$","whole":"-9223372036854775808","real":"-0.0","flag":false,"amount":"-19.90","big":"-7","at":"1969-12-31T23:59:59.000000001Z","day":"-49999999956-03-15","time":"09:30","local":"2021-01-03T09:30","offset":"2021-01-03T09:30+05:45","zoned":"2021-10-31T01:30Z[Africa/Abidjan]","month":"1999-12","span":"-1.5","uuid":"00000000-0000-0001-0000-000000000002","bytes":"000G","sky":"CLEAR"}'),
	(0, NULL, 1, 'readings#byDay#1#', '', '2030-05-02#0500000000004:#', '', '01QAN44300J8B7VDJ4W344KVKT', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"-0.5","unit":"kWh","notes":"{\"b\": 1.50, \"a\": [null]}","days":"[\"2030-05-02\",\"2030-05-01\"]","text":"a\u00010b #$","whole":"-9223372036854775808","real":"-0.0","flag":false,"amount":"-19.90","big":"-7","at":"1969-12-31T23:59:59.000000001Z","day":"-49999999956-03-15","time":"09:30","local":"2021-01-03T09:30","offset":"2021-01-03T09:30+05:45","zoned":"2021-10-31T01:30Z[Africa/Abidjan]","month":"1999-12","span":"-1.5","uuid":"00000000-0000-0001-0000-000000000002","bytes":"000G","sky":"CLEAR"}'),
	(0, NULL, 1, 'readings#byDay#1#', '', '2030-05-01#0500000000004:#', '', '01QAN44300J8B7VDJ4W344KVKT', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"-0.5","unit":"kWh","notes":"{\"b\": 1.50, \"a\": [null]}","days":"[\"2030-05-02\",\"2030-05-01\"]","text":"a\u00010b #$","whole":"-9223372036854775808","real":"-0.0","flag":false,"amount":"-19.90","big":"-7","at":"1969-12-31T23:59:59.000000001Z","day":"-49999999956-03-15","time":"09:30","local":"2021-01-03T09:30","offset":"2021-01-03T09:30+05:45","zoned":"2021-10-31T01:30Z[Africa/Abidjan]","month":"1999-12","span":"-1.5","uuid":"00000000-0000-0001-0000-000000000002","bytes":"000G","sky":"CLEAR"}'),
	(0, NULL, 1, 'readings#', '', '25000000000125#', '', '01QAN44300DDSB5K5P2BBX8YPC', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"2.50","unit":"kWh"}'),
	(0, NULL, 1, 'guests#', '', 'g1#', '', '01QAN4430091ZQNV0FK6EGZQ7M', 'guests#byCity#1#z~c3~bcrich#GOLD#g1#', 'guests#changes#1#01QAN4430091ZQNV0FK6EGZQ7M#g1#', NULL, NULL, NULL, NULL, '{"id":"g1","name":"José","city":"Zürich","email":"jose@one.example","tier":"GOLD","payment":"{\"Card\":{\"last4\":\"4242\",\"expires\":\"2031-07\"}}","addresses":"[{\"street\":\"Limmatquai 1\",\"spot\":{\"lat\":47.37,\"lon\":8.54}},{\"street\":\"Postfach\",\"spot\":null}]","tags":"[\"Quiet\",\"late\"]"}'),
	(2, NULL, 1, '_settings#', '', 'schema.totals#', '', '01QAN7HYM04STDNH6GHXENKQNM', NULL, NULL, NULL, NULL, NULL, NULL, '{"name":"schema.totals","value":"{\"format\":2,\"generation\":3,\"schema\":{\"id\":\"totals\",\"version\":2,\"tables\":[{\"name\":\"totals.log\",\"columns\":[{\"name\":\"id\",\"type\":\"string\",\"maxLength\":64},{\"name\":\"data\",\"type\":\"string\",\"maxLength\":1800000}],\"key\":[\"id\"],\"indexes\":[]},{\"name\":\"totals.lock\",\"columns\":[{\"name\":\"id\",\"type\":\"string\",\"maxLength\":64},{\"name\":\"round\",\"type\":\"integer\"},{\"name\":\"items\",\"type\":\"string\",\"multi\":true},{\"name\":\"at\",\"type\":\"integer\"}],\"key\":[\"id\"],\"indexes\":[]},{\"name\":\"totals.values\",\"columns\":[{\"name\":\"total\",\"type\":\"string\"},{\"name\":\"bucket\",\"type\":\"integer\"},{\"name\":\"group\",\"type\":\"string\"},{\"name\":\"measures\",\"type\":\"json\"},{\"name\":\"round\",\"type\":\"integer\"},{\"name\":\"expiresAt\",\"type\":\"integer\",\"nullable\":true}],\"key\":[\"total\",\"bucket\",\"group\"],\"indexes\":[],\"retention\":{\"column\":\"expiresAt\",\"ms\":3600000}},{\"name\":\"totals.setAside\",\"columns\":[{\"name\":\"id\",\"type\":\"string\",\"maxLength\":64},{\"name\":\"data\",\"type\":\"string\",\"maxLength\":1800000},{\"name\":\"reason\",\"type\":\"string\"},{\"name\":\"at\",\"type\":\"integer\"}],\"key\":[\"id\"],\"indexes\":[]}],\"definitions\":[{\"kind\":\"total\",\"name\":\"daily\",\"data\":{\"dimensions\":[\"room\"],\"bucket\":\"day\",\"zone\":\"Europe/Berlin\",\"retentionMs\":2592000000,\"measures\":{\"cents\":{\"kind\":\"counter\"},\"guests\":{\"kind\":\"distinct\",\"precision\":13}}}},{\"kind\":\"total\",\"name\":\"weekly\",\"data\":{\"dimensions\":[],\"bucket\":\"week\",\"zone\":\"America/New_York\",\"measures\":{\"stays\":{\"kind\":\"gauge\"}}}},{\"kind\":\"total\",\"name\":\"monthly\",\"data\":{\"dimensions\":[],\"bucket\":\"month\",\"zone\":\"Asia/Kolkata\",\"measures\":{\"cents\":{\"kind\":\"counter\"}}}}]},\"intactSince\":1,\"tables\":[{\"revision\":1,\"mayExpire\":false,\"table\":{\"name\":\"totals.log\",\"columns\":[{\"name\":\"id\",\"type\":\"string\",\"maxLength\":64},{\"name\":\"data\",\"type\":\"string\",\"maxLength\":1800000}],\"key\":[\"id\"],\"indexes\":[]},\"indexes\":[]},{\"revision\":1,\"mayExpire\":false,\"table\":{\"name\":\"totals.lock\",\"columns\":[{\"name\":\"id\",\"type\":\"string\",\"maxLength\":64},{\"name\":\"round\",\"type\":\"integer\"},{\"name\":\"items\",\"type\":\"string\",\"multi\":true},{\"name\":\"at\",\"type\":\"integer\"}],\"key\":[\"id\"],\"indexes\":[]},\"indexes\":[]},{\"revision\":1,\"mayExpire\":true,\"table\":{\"name\":\"totals.values\",\"columns\":[{\"name\":\"total\",\"type\":\"string\"},{\"name\":\"bucket\",\"type\":\"integer\"},{\"name\":\"group\",\"type\":\"string\"},{\"name\":\"measures\",\"type\":\"json\"},{\"name\":\"round\",\"type\":\"integer\"},{\"name\":\"expiresAt\",\"type\":\"integer\",\"nullable\":true}],\"key\":[\"total\",\"bucket\",\"group\"],\"indexes\":[],\"retention\":{\"column\":\"expiresAt\",\"ms\":3600000}},\"indexes\":[]},{\"revision\":1,\"mayExpire\":false,\"table\":{\"name\":\"totals.setAside\",\"columns\":[{\"name\":\"id\",\"type\":\"string\",\"maxLength\":64},{\"name\":\"data\",\"type\":\"string\",\"maxLength\":1800000},{\"name\":\"reason\",\"type\":\"string\"},{\"name\":\"at\",\"type\":\"integer\"}],\"key\":[\"id\"],\"indexes\":[]},\"indexes\":[]}]}"}'),
	(2, NULL, 1, '_settings#', '', 'schema.hotel#', '', '01QAN7HYM0WN0XWBQRT81FYB7T', NULL, NULL, NULL, NULL, NULL, NULL, '{"name":"schema.hotel","value":"{\"format\":2,\"generation\":3,\"schema\":{\"id\":\"hotel\",\"version\":2,\"tables\":[{\"name\":\"readings\",\"columns\":[{\"name\":\"id\",\"type\":\"decimal\"},{\"name\":\"unit\",\"type\":\"string\",\"default\":\"kWh\"},{\"name\":\"notes\",\"type\":\"json\",\"nullable\":true},{\"name\":\"days\",\"type\":\"date\",\"nullable\":true,\"multi\":true},{\"name\":\"text\",\"type\":\"string\",\"nullable\":true},{\"name\":\"whole\",\"type\":\"integer\",\"nullable\":true},{\"name\":\"real\",\"type\":\"number\",\"nullable\":true},{\"name\":\"flag\",\"type\":\"boolean\",\"nullable\":true},{\"name\":\"amount\",\"type\":\"decimal\",\"nullable\":true},{\"name\":\"big\",\"type\":\"big_integer\",\"nullable\":true},{\"name\":\"at\",\"type\":\"instant\",\"nullable\":true},{\"name\":\"day\",\"type\":\"date\",\"nullable\":true},{\"name\":\"time\",\"type\":\"time\",\"nullable\":true},{\"name\":\"local\",\"type\":\"date_time\",\"nullable\":true},{\"name\":\"offset\",\"type\":\"offset_date_time\",\"nullable\":true},{\"name\":\"zoned\",\"type\":\"zoned_date_time\",\"nullable\":true},{\"name\":\"month\",\"type\":\"year_month\",\"nullable\":true},{\"name\":\"span\",\"type\":\"duration\",\"nullable\":true},{\"name\":\"uuid\",\"type\":\"uuid\",\"nullable\":true},{\"name\":\"bytes\",\"type\":\"bytes\",\"nullable\":true},{\"name\":\"sky\",\"type\":\"enum\",\"nullable\":true,\"constants\":[\"CLEAR\",\"RAIN\"]},{\"name\":\"fee\",\"type\":\"decimal\",\"default\":\"1.50\"}],\"key\":[\"id\"],\"indexes\":[{\"name\":\"byAll\",\"eq\":[\"text\",\"whole\",\"real\",\"flag\",\"amount\",\"big\",\"at\",\"day\",\"time\",\"local\",\"offset\",\"zoned\",\"month\",\"span\",\"uuid\",\"bytes\",\"sky\"],\"sort\":[],\"unique\":true},{\"name\":\"byDay\",\"eq\":[\"days\"],\"sort\":[]},{\"name\":\"bySpan\",\"eq\":[\"unit\"],\"sort\":[\"span\"],\"inline\":true}]},{\"name\":\"guests\",\"columns\":[{\"name\":\"id\",\"type\":\"string\"},{\"name\":\"name\",\"type\":\"string\",\"nullable\":true},{\"name\":\"city\",\"type\":\"string\",\"nullable\":true},{\"name\":\"email\",\"type\":\"string\",\"nullable\":true},{\"name\":\"tier\",\"type\":\"enum\",\"nullable\":true,\"constants\":[\"BASIC\",\"GOLD\"]},{\"name\":\"payment\",\"type\":\"json\",\"nullable\":true},{\"name\":\"addresses\",\"type\":\"json\",\"nullable\":true},{\"name\":\"tags\",\"type\":\"string\",\"nullable\":true,\"multi\":true},{\"name\":\"domain\",\"type\":\"string\",\"nullable\":true},{\"name\":\"@version\",\"type\":\"integer\",\"nullable\":true},{\"name\":\"@oldest\",\"type\":\"integer\",\"nullable\":true},{\"name\":\"@was\",\"type\":\"json\",\"nullable\":true},{\"name\":\"@deleted\",\"type\":\"boolean\",\"nullable\":true}],\"key\":[\"id\"],\"indexes\":[{\"name\":\"byName\",\"eq\":[\"name\"],\"sort\":[],\"unique\":true,\"ignoreCase\":true,\"unless\":\"@deleted\"},{\"name\":\"byCity\",\"eq\":[\"city\"],\"sort\":[\"tier\"],\"ignoreCase\":true},{\"name\":\"byTag\",\"eq\":[\"tags\"],\"sort\":[],\"ignoreCase\":true},{\"name\":\"changes\",\"eq\":[],\"sort\":[\"_u\"]}],\"history\":[{\"version\":1,\"path\":\"\",\"type\":\"record\",\"names\":[\"addresses\",\"city\",\"email\",\"id\",\"name\",\"payment\",\"tags\",\"tier\"]},{\"version\":1,\"path\":\"addresses\",\"type\":\"list\"},{\"version\":1,\"path\":\"addresses[]\",\"type\":\"record\",\"names\":[\"spot\",\"street\"]},{\"version\":1,\"path\":\"addresses[].spot?\",\"type\":\"record\",\"names\":[\"lat\",\"lon\"]},{\"version\":1,\"path\":\"addresses[].spot?.lat\",\"type\":\"double\"},{\"version\":1,\"path\":\"addresses[].spot?.lon\",\"type\":\"double\"},{\"version\":1,\"path\":\"addresses[].street\",\"type\":\"String\"},{\"version\":1,\"path\":\"city\",\"type\":\"String\"},{\"version\":1,\"path\":\"email\",\"type\":\"String\"},{\"version\":1,\"path\":\"id\",\"type\":\"String\"},{\"version\":1,\"path\":\"name\",\"type\":\"String\"},{\"version\":1,\"path\":\"payment.Card\",\"type\":\"record\",\"names\":[\"expires\",\"last4\"]},{\"version\":1,\"path\":\"payment.Card.expires\",\"type\":\"YearMonth\"},{\"version\":1,\"path\":\"payment.Card.last4\",\"type\":\"String\"},{\"version\":1,\"path\":\"payment.Cash\",\"type\":\"record\"},{\"version\":1,\"path\":\"tags\",\"type\":\"list\"},{\"version\":1,\"path\":\"tags[]\",\"type\":\"String\"},{\"version\":1,\"path\":\"tier\",\"type\":\"enum\",\"names\":[\"BASIC\",\"GOLD\"]},{\"version\":2,\"path\":\"\",\"type\":\"record\",\"names\":[\"addresses\",\"city\",\"domain\",\"email\",\"id\",\"name\",\"payment\",\"tags\",\"tier\"]},{\"version\":2,\"path\":\"addresses\",\"type\":\"list\"},{\"version\":2,\"path\":\"addresses[]\",\"type\":\"record\",\"names\":[\"spot\",\"street\"]},{\"version\":2,\"path\":\"addresses[].spot?\",\"type\":\"record\",\"names\":[\"lat\",\"lon\"]},{\"version\":2,\"path\":\"addresses[].spot?.lat\",\"type\":\"double\"},{\"version\":2,\"path\":\"addresses[].spot?.lon\",\"type\":\"double\"},{\"version\":2,\"path\":\"addresses[].street\",\"type\":\"String\"},{\"version\":2,\"path\":\"city\",\"type\":\"String\"},{\"version\":2,\"path\":\"domain\",\"type\":\"String\"},{\"version\":2,\"path\":\"email\",\"type\":\"String\"},{\"version\":2,\"path\":\"id\",\"type\":\"String\"},{\"version\":2,\"path\":\"name\",\"type\":\"String\"},{\"version\":2,\"path\":\"payment.Card\",\"type\":\"record\",\"names\":[\"expires\",\"last4\"]},{\"version\":2,\"path\":\"payment.Card.expires\",\"type\":\"YearMonth\"},{\"version\":2,\"path\":\"payment.Card.last4\",\"type\":\"String\"},{\"version\":2,\"path\":\"payment.Cash\",\"type\":\"record\"},{\"version\":2,\"path\":\"tags\",\"type\":\"list\"},{\"version\":2,\"path\":\"tags[]\",\"type\":\"String\"},{\"version\":2,\"path\":\"tier\",\"type\":\"enum\",\"names\":[\"BASIC\",\"GOLD\"]}]},{\"name\":\"chambers\",\"label\":\"rooms\",\"columns\":[{\"name\":\"number\",\"type\":\"integer\"},{\"name\":\"name\",\"type\":\"string\",\"nullable\":true,\"label\":\"title\"},{\"name\":\"colour\",\"type\":\"json\",\"nullable\":true},{\"name\":\"bed\",\"type\":\"json\",\"nullable\":true},{\"name\":\"features\",\"type\":\"string\",\"nullable\":true,\"multi\":true},{\"name\":\"views\",\"type\":\"integer\",\"counter\":true,\"default\":0},{\"name\":\"wing\",\"type\":\"string\",\"default\":\"main\"}],\"standIns\":{\"phone\":\"none\"},\"key\":[\"number\"],\"indexes\":[{\"name\":\"byTitle\",\"eq\":[\"name\"],\"sort\":[],\"unique\":true,\"keyOnly\":true},{\"name\":\"byFeature\",\"eq\":[\"features\"],\"sort\":[],\"keyOnly\":true},{\"name\":\"byWing\",\"eq\":[\"wing\"],\"sort\":[],\"inline\":true}],\"history\":[{\"version\":1,\"path\":\"\",\"type\":\"record\",\"names\":[\"bed\",\"colour\",\"features\",\"name\",\"number\",\"views\"]},{\"version\":1,\"path\":\"bed\",\"type\":\"jackson\"},{\"version\":1,\"path\":\"colour\",\"type\":\"jackson\"},{\"version\":1,\"path\":\"features\",\"type\":\"list\"},{\"version\":1,\"path\":\"features[]\",\"type\":\"String\"},{\"version\":1,\"path\":\"name\",\"type\":\"String\"},{\"version\":1,\"path\":\"number\",\"type\":\"long\"},{\"version\":1,\"path\":\"views\",\"type\":\"long\"},{\"version\":1,\"path\":\"wing\",\"type\":\"String\"}]},{\"name\":\"bookings\",\"columns\":[{\"name\":\"id\",\"type\":\"uuid\"},{\"name\":\"room\",\"type\":\"integer\",\"nullable\":true},{\"name\":\"guest\",\"type\":\"string\",\"nullable\":true},{\"name\":\"placed\",\"type\":\"instant\",\"nullable\":true},{\"name\":\"price\",\"type\":\"decimal\",\"nullable\":true}],\"key\":[\"id\"],\"indexes\":[{\"name\":\"byRoom\",\"eq\":[\"room\"],\"sort\":[\"placed\"],\"guarded\":true},{\"name\":\"byGuest\",\"eq\":[\"guest\"],\"sort\":[\"price\"],\"copied\":true,\"ignoreCase\":true,\"guarded\":true}],\"history\":[{\"version\":1,\"path\":\"\",\"type\":\"record\",\"names\":[\"guest\",\"id\",\"placed\",\"price\",\"room\"]},{\"version\":1,\"path\":\"guest\",\"type\":\"String\"},{\"version\":1,\"path\":\"id\",\"type\":\"UUID\"},{\"version\":1,\"path\":\"placed\",\"type\":\"Instant\"},{\"version\":1,\"path\":\"price\",\"type\":\"BigDecimal\"},{\"version\":1,\"path\":\"room\",\"type\":\"long\"}]},{\"name\":\"holds\",\"columns\":[{\"name\":\"id\",\"type\":\"string\"},{\"name\":\"code\",\"type\":\"string\",\"nullable\":true},{\"name\":\"taken\",\"type\":\"instant\",\"nullable\":true}],\"key\":[\"id\"],\"indexes\":[{\"name\":\"byCode\",\"eq\":[\"code\"],\"sort\":[],\"unique\":true,\"keyOnly\":true}],\"retention\":{\"column\":\"taken\",\"ms\":172800000},\"history\":[{\"version\":1,\"path\":\"\",\"type\":\"record\",\"names\":[\"code\",\"id\",\"taken\"]},{\"version\":1,\"path\":\"code\",\"type\":\"String\"},{\"version\":1,\"path\":\"id\",\"type\":\"String\"},{\"version\":1,\"path\":\"taken\",\"type\":\"Instant\"}]},{\"name\":\"bookmarks\",\"columns\":[{\"name\":\"plain\",\"type\":\"string\",\"nullable\":true},{\"name\":\"sealed\",\"type\":\"string\",\"nullable\":true},{\"name\":\"@key\",\"type\":\"string\"}],\"key\":[\"@key\"],\"indexes\":[],\"history\":[{\"version\":1,\"path\":\"\",\"type\":\"record\",\"names\":[\"plain\",\"sealed\"]},{\"version\":1,\"path\":\"plain\",\"type\":\"String\"},{\"version\":1,\"path\":\"sealed\",\"type\":\"String\"}]}]},\"intactSince\":2,\"tables\":[{\"revision\":2,\"mayExpire\":false,\"table\":{\"name\":\"readings\",\"columns\":[{\"name\":\"id\",\"type\":\"decimal\"},{\"name\":\"unit\",\"type\":\"string\",\"default\":\"kWh\"},{\"name\":\"notes\",\"type\":\"json\",\"nullable\":true},{\"name\":\"days\",\"type\":\"date\",\"nullable\":true,\"multi\":true},{\"name\":\"text\",\"type\":\"string\",\"nullable\":true},{\"name\":\"whole\",\"type\":\"integer\",\"nullable\":true},{\"name\":\"real\",\"type\":\"number\",\"nullable\":true},{\"name\":\"flag\",\"type\":\"boolean\",\"nullable\":true},{\"name\":\"amount\",\"type\":\"decimal\",\"nullable\":true},{\"name\":\"big\",\"type\":\"big_integer\",\"nullable\":true},{\"name\":\"at\",\"type\":\"instant\",\"nullable\":true},{\"name\":\"day\",\"type\":\"date\",\"nullable\":true},{\"name\":\"time\",\"type\":\"time\",\"nullable\":true},{\"name\":\"local\",\"type\":\"date_time\",\"nullable\":true},{\"name\":\"offset\",\"type\":\"offset_date_time\",\"nullable\":true},{\"name\":\"zoned\",\"type\":\"zoned_date_time\",\"nullable\":true},{\"name\":\"month\",\"type\":\"year_month\",\"nullable\":true},{\"name\":\"span\",\"type\":\"duration\",\"nullable\":true},{\"name\":\"uuid\",\"type\":\"uuid\",\"nullable\":true},{\"name\":\"bytes\",\"type\":\"bytes\",\"nullable\":true},{\"name\":\"sky\",\"type\":\"enum\",\"nullable\":true,\"constants\":[\"CLEAR\",\"RAIN\"]},{\"name\":\"fee\",\"type\":\"decimal\",\"default\":\"1.50\"}],\"key\":[\"id\"],\"indexes\":[{\"name\":\"byAll\",\"eq\":[\"text\",\"whole\",\"real\",\"flag\",\"amount\",\"big\",\"at\",\"day\",\"time\",\"local\",\"offset\",\"zoned\",\"month\",\"span\",\"uuid\",\"bytes\",\"sky\"],\"sort\":[],\"unique\":true},{\"name\":\"byDay\",\"eq\":[\"days\"],\"sort\":[]},{\"name\":\"bySpan\",\"eq\":[\"unit\"],\"sort\":[\"span\"],\"inline\":true}]},\"indexes\":[{\"storage\":\"COPIED\",\"slot\":-1,\"since\":1,\"until\":2147483647,\"ready\":true,\"index\":{\"name\":\"byAll\",\"eq\":[\"text\",\"whole\",\"real\",\"flag\",\"amount\",\"big\",\"at\",\"day\",\"time\",\"local\",\"offset\",\"zoned\",\"month\",\"span\",\"uuid\",\"bytes\",\"sky\"],\"sort\":[],\"unique\":true}},{\"storage\":\"COPIED\",\"slot\":-1,\"since\":1,\"until\":2147483647,\"ready\":true,\"index\":{\"name\":\"byDay\",\"eq\":[\"days\"],\"sort\":[]}},{\"storage\":\"INLINE\",\"slot\":0,\"since\":1,\"until\":2147483647,\"ready\":true,\"index\":{\"name\":\"bySpan\",\"eq\":[\"unit\"],\"sort\":[\"span\"],\"inline\":true}}]},{\"revision\":2,\"mayExpire\":false,\"table\":{\"name\":\"guests\",\"columns\":[{\"name\":\"id\",\"type\":\"string\"},{\"name\":\"name\",\"type\":\"string\",\"nullable\":true},{\"name\":\"city\",\"type\":\"string\",\"nullable\":true},{\"name\":\"email\",\"type\":\"string\",\"nullable\":true},{\"name\":\"tier\",\"type\":\"enum\",\"nullable\":true,\"constants\":[\"BASIC\",\"GOLD\"]},{\"name\":\"payment\",\"type\":\"json\",\"nullable\":true},{\"name\":\"addresses\",\"type\":\"json\",\"nullable\":true},{\"name\":\"tags\",\"type\":\"string\",\"nullable\":true,\"multi\":true},{\"name\":\"domain\",\"type\":\"string\",\"nullable\":true},{\"name\":\"@version\",\"type\":\"integer\",\"nullable\":true},{\"name\":\"@oldest\",\"type\":\"integer\",\"nullable\":true},{\"name\":\"@was\",\"type\":\"json\",\"nullable\":true},{\"name\":\"@deleted\",\"type\":\"boolean\",\"nullable\":true}],\"key\":[\"id\"],\"indexes\":[{\"name\":\"byName\",\"eq\":[\"name\"],\"sort\":[],\"unique\":true,\"ignoreCase\":true,\"unless\":\"@deleted\"},{\"name\":\"byCity\",\"eq\":[\"city\"],\"sort\":[\"tier\"],\"ignoreCase\":true},{\"name\":\"byTag\",\"eq\":[\"tags\"],\"sort\":[],\"ignoreCase\":true},{\"name\":\"changes\",\"eq\":[],\"sort\":[\"_u\"]}],\"history\":[{\"version\":1,\"path\":\"\",\"type\":\"record\",\"names\":[\"addresses\",\"city\",\"email\",\"id\",\"name\",\"payment\",\"tags\",\"tier\"]},{\"version\":1,\"path\":\"addresses\",\"type\":\"list\"},{\"version\":1,\"path\":\"addresses[]\",\"type\":\"record\",\"names\":[\"spot\",\"street\"]},{\"version\":1,\"path\":\"addresses[].spot?\",\"type\":\"record\",\"names\":[\"lat\",\"lon\"]},{\"version\":1,\"path\":\"addresses[].spot?.lat\",\"type\":\"double\"},{\"version\":1,\"path\":\"addresses[].spot?.lon\",\"type\":\"double\"},{\"version\":1,\"path\":\"addresses[].street\",\"type\":\"String\"},{\"version\":1,\"path\":\"city\",\"type\":\"String\"},{\"version\":1,\"path\":\"email\",\"type\":\"String\"},{\"version\":1,\"path\":\"id\",\"type\":\"String\"},{\"version\":1,\"path\":\"name\",\"type\":\"String\"},{\"version\":1,\"path\":\"payment.Card\",\"type\":\"record\",\"names\":[\"expires\",\"last4\"]},{\"version\":1,\"path\":\"payment.Card.expires\",\"type\":\"YearMonth\"},{\"version\":1,\"path\":\"payment.Card.last4\",\"type\":\"String\"},{\"version\":1,\"path\":\"payment.Cash\",\"type\":\"record\"},{\"version\":1,\"path\":\"tags\",\"type\":\"list\"},{\"version\":1,\"path\":\"tags[]\",\"type\":\"String\"},{\"version\":1,\"path\":\"tier\",\"type\":\"enum\",\"names\":[\"BASIC\",\"GOLD\"]},{\"version\":2,\"path\":\"\",\"type\":\"record\",\"names\":[\"addresses\",\"city\",\"domain\",\"email\",\"id\",\"name\",\"payment\",\"tags\",\"tier\"]},{\"version\":2,\"path\":\"addresses\",\"type\":\"list\"},{\"version\":2,\"path\":\"addresses[]\",\"type\":\"record\",\"names\":[\"spot\",\"street\"]},{\"version\":2,\"path\":\"addresses[].spot?\",\"type\":\"record\",\"names\":[\"lat\",\"lon\"]},{\"version\":2,\"path\":\"addresses[].spot?.lat\",\"type\":\"double\"},{\"version\":2,\"path\":\"addresses[].spot?.lon\",\"type\":\"double\"},{\"version\":2,\"path\":\"addresses[].street\",\"type\":\"String\"},{\"version\":2,\"path\":\"city\",\"type\":\"String\"},{\"version\":2,\"path\":\"domain\",\"type\":\"String\"},{\"version\":2,\"path\":\"email\",\"type\":\"String\"},{\"version\":2,\"path\":\"id\",\"type\":\"String\"},{\"version\":2,\"path\":\"name\",\"type\":\"String\"},{\"version\":2,\"path\":\"payment.Card\",\"type\":\"record\",\"names\":[\"expires\",\"last4\"]},{\"version\":2,\"path\":\"payment.Card.expires\",\"type\":\"YearMonth\"},{\"version\":2,\"path\":\"payment.Card.last4\",\"type\":\"String\"},{\"version\":2,\"path\":\"payment.Cash\",\"type\":\"record\"},{\"version\":2,\"path\":\"tags\",\"type\":\"list\"},{\"version\":2,\"path\":\"tags[]\",\"type\":\"String\"},{\"version\":2,\"path\":\"tier\",\"type\":\"enum\",\"names\":[\"BASIC\",\"GOLD\"]}]},\"indexes\":[{\"storage\":\"COPIED\",\"slot\":-1,\"since\":1,\"until\":2147483647,\"ready\":true,\"index\":{\"name\":\"byName\",\"eq\":[\"name\"],\"sort\":[],\"unique\":true,\"ignoreCase\":true,\"unless\":\"@deleted\"}},{\"storage\":\"INLINE\",\"slot\":0,\"since\":1,\"until\":2147483647,\"ready\":true,\"index\":{\"name\":\"byCity\",\"eq\":[\"city\"],\"sort\":[\"tier\"],\"ignoreCase\":true}},{\"storage\":\"COPIED\",\"slot\":-1,\"since\":1,\"until\":2147483647,\"ready\":true,\"index\":{\"name\":\"byTag\",\"eq\":[\"tags\"],\"sort\":[],\"ignoreCase\":true}},{\"storage\":\"INLINE\",\"slot\":1,\"since\":1,\"until\":2147483647,\"ready\":true,\"index\":{\"name\":\"changes\",\"eq\":[],\"sort\":[\"_u\"]}}]},{\"revision\":3,\"mayExpire\":false,\"table\":{\"name\":\"chambers\",\"columns\":[{\"name\":\"number\",\"type\":\"integer\"},{\"name\":\"name\",\"type\":\"string\",\"nullable\":true},{\"name\":\"colour\",\"type\":\"json\",\"nullable\":true},{\"name\":\"bed\",\"type\":\"json\",\"nullable\":true},{\"name\":\"features\",\"type\":\"string\",\"nullable\":true,\"multi\":true},{\"name\":\"views\",\"type\":\"integer\",\"counter\":true,\"default\":0},{\"name\":\"wing\",\"type\":\"string\",\"default\":\"main\"},{\"name\":\"phone\",\"type\":\"string\",\"nullable\":true,\"default\":\"none\"}],\"key\":[\"number\"],\"indexes\":[{\"name\":\"byTitle\",\"eq\":[\"name\"],\"sort\":[],\"unique\":true,\"keyOnly\":true},{\"name\":\"byFeature\",\"eq\":[\"features\"],\"sort\":[],\"keyOnly\":true},{\"name\":\"byWing\",\"eq\":[\"wing\"],\"sort\":[],\"inline\":true}],\"history\":[{\"version\":1,\"path\":\"\",\"type\":\"record\",\"names\":[\"bed\",\"colour\",\"features\",\"name\",\"number\",\"views\"]},{\"version\":1,\"path\":\"bed\",\"type\":\"jackson\"},{\"version\":1,\"path\":\"colour\",\"type\":\"jackson\"},{\"version\":1,\"path\":\"features\",\"type\":\"list\"},{\"version\":1,\"path\":\"features[]\",\"type\":\"String\"},{\"version\":1,\"path\":\"name\",\"type\":\"String\"},{\"version\":1,\"path\":\"number\",\"type\":\"long\"},{\"version\":1,\"path\":\"views\",\"type\":\"long\"},{\"version\":1,\"path\":\"wing\",\"type\":\"String\"}]},\"indexes\":[{\"storage\":\"KEY_ONLY\",\"slot\":-1,\"since\":1,\"until\":2147483647,\"ready\":true,\"index\":{\"name\":\"byName\",\"eq\":[\"name\"],\"sort\":[],\"unique\":true,\"keyOnly\":true}},{\"storage\":\"KEY_ONLY\",\"slot\":-1,\"since\":1,\"until\":2147483647,\"ready\":true,\"index\":{\"name\":\"byFeature\",\"eq\":[\"features\"],\"sort\":[],\"keyOnly\":true}},{\"storage\":\"INLINE\",\"slot\":0,\"since\":2,\"until\":2147483647,\"ready\":true,\"index\":{\"name\":\"byWing\",\"eq\":[\"wing\"],\"sort\":[],\"inline\":true}}]},{\"revision\":1,\"mayExpire\":false,\"table\":{\"name\":\"bookings\",\"columns\":[{\"name\":\"id\",\"type\":\"uuid\"},{\"name\":\"room\",\"type\":\"integer\",\"nullable\":true},{\"name\":\"guest\",\"type\":\"string\",\"nullable\":true},{\"name\":\"placed\",\"type\":\"instant\",\"nullable\":true},{\"name\":\"price\",\"type\":\"decimal\",\"nullable\":true}],\"key\":[\"id\"],\"indexes\":[{\"name\":\"byRoom\",\"eq\":[\"room\"],\"sort\":[\"placed\"],\"guarded\":true},{\"name\":\"byGuest\",\"eq\":[\"guest\"],\"sort\":[\"price\"],\"copied\":true,\"ignoreCase\":true,\"guarded\":true}],\"history\":[{\"version\":1,\"path\":\"\",\"type\":\"record\",\"names\":[\"guest\",\"id\",\"placed\",\"price\",\"room\"]},{\"version\":1,\"path\":\"guest\",\"type\":\"String\"},{\"version\":1,\"path\":\"id\",\"type\":\"UUID\"},{\"version\":1,\"path\":\"placed\",\"type\":\"Instant\"},{\"version\":1,\"path\":\"price\",\"type\":\"BigDecimal\"},{\"version\":1,\"path\":\"room\",\"type\":\"long\"}]},\"guards\":[{\"eq\":[\"room\"],\"ignoreCase\":false,\"since\":1,\"ready\":true},{\"eq\":[\"guest\"],\"ignoreCase\":true,\"since\":1,\"ready\":true}],\"indexes\":[{\"storage\":\"INLINE\",\"slot\":0,\"since\":1,\"until\":2147483647,\"ready\":true,\"index\":{\"name\":\"byRoom\",\"eq\":[\"room\"],\"sort\":[\"placed\"],\"guarded\":true}},{\"storage\":\"COPIED\",\"slot\":-1,\"since\":1,\"until\":2147483647,\"ready\":true,\"index\":{\"name\":\"byGuest\",\"eq\":[\"guest\"],\"sort\":[\"price\"],\"copied\":true,\"ignoreCase\":true,\"guarded\":true}}]},{\"revision\":1,\"mayExpire\":true,\"table\":{\"name\":\"holds\",\"columns\":[{\"name\":\"id\",\"type\":\"string\"},{\"name\":\"code\",\"type\":\"string\",\"nullable\":true},{\"name\":\"taken\",\"type\":\"instant\",\"nullable\":true}],\"key\":[\"id\"],\"indexes\":[{\"name\":\"byCode\",\"eq\":[\"code\"],\"sort\":[],\"unique\":true,\"keyOnly\":true}],\"retention\":{\"column\":\"taken\",\"ms\":172800000},\"history\":[{\"version\":1,\"path\":\"\",\"type\":\"record\",\"names\":[\"code\",\"id\",\"taken\"]},{\"version\":1,\"path\":\"code\",\"type\":\"String\"},{\"version\":1,\"path\":\"id\",\"type\":\"String\"},{\"version\":1,\"path\":\"taken\",\"type\":\"Instant\"}]},\"indexes\":[{\"storage\":\"KEY_ONLY\",\"slot\":-1,\"since\":1,\"until\":2147483647,\"ready\":true,\"index\":{\"name\":\"byCode\",\"eq\":[\"code\"],\"sort\":[],\"unique\":true,\"keyOnly\":true}}]},{\"revision\":1,\"mayExpire\":false,\"table\":{\"name\":\"bookmarks\",\"columns\":[{\"name\":\"plain\",\"type\":\"string\",\"nullable\":true},{\"name\":\"sealed\",\"type\":\"string\",\"nullable\":true},{\"name\":\"@key\",\"type\":\"string\"}],\"key\":[\"@key\"],\"indexes\":[],\"history\":[{\"version\":1,\"path\":\"\",\"type\":\"record\",\"names\":[\"plain\",\"sealed\"]},{\"version\":1,\"path\":\"plain\",\"type\":\"String\"},{\"version\":1,\"path\":\"sealed\",\"type\":\"String\"}]},\"indexes\":[]}]}"}'),
	(9, NULL, 1, '_settings#', '', 'schema.engine#', '', '01QAN7HYM0FYBNRPATDFCJE4E5', NULL, NULL, NULL, NULL, NULL, NULL, '{"name":"schema.engine","value":"{\"layout\":\"cosmos-kv\",\"format\":2,\"secret\":\"e62de4ac-a552-4966-8d12-fd9abee405f4\",\"schemas\":{\"hotel\":3,\"outbox\":2,\"totals\":3}}"}'),
	(0, NULL, 1, 'guests#byName#1#', '', 'jos~c3~a9#', '', '01QAN4430091ZQNV0FK6EGZQ7M', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"g1","name":"José","city":"Zürich","email":"jose@one.example","tier":"GOLD","payment":"{\"Card\":{\"last4\":\"4242\",\"expires\":\"2031-07\"}}","addresses":"[{\"street\":\"Limmatquai 1\",\"spot\":{\"lat\":47.37,\"lon\":8.54}},{\"street\":\"Postfach\",\"spot\":null}]","tags":"[\"Quiet\",\"late\"]"}'),
	(0, NULL, 1, 'guests#byTag#1#', '', 'quiet#g1#', '', '01QAN4430091ZQNV0FK6EGZQ7M', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"g1","name":"José","city":"Zürich","email":"jose@one.example","tier":"GOLD","payment":"{\"Card\":{\"last4\":\"4242\",\"expires\":\"2031-07\"}}","addresses":"[{\"street\":\"Limmatquai 1\",\"spot\":{\"lat\":47.37,\"lon\":8.54}},{\"street\":\"Postfach\",\"spot\":null}]","tags":"[\"Quiet\",\"late\"]"}'),
	(0, NULL, 1, 'guests#byTag#1#', '', 'late#g1#', '', '01QAN4430091ZQNV0FK6EGZQ7M', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"g1","name":"José","city":"Zürich","email":"jose@one.example","tier":"GOLD","payment":"{\"Card\":{\"last4\":\"4242\",\"expires\":\"2031-07\"}}","addresses":"[{\"street\":\"Limmatquai 1\",\"spot\":{\"lat\":47.37,\"lon\":8.54}},{\"street\":\"Postfach\",\"spot\":null}]","tags":"[\"Quiet\",\"late\"]"}'),
	(1, NULL, 1, 'guests#', '', 'g4#', '', '01QAN44300JFN4WPCGZBG2GZF6', 'guests#byCity#1#z~c3~bcrich#BASIC#g4#', 'guests#changes#1#01QAN44300JFN4WPCGZBG2GZF6#g4#', NULL, NULL, NULL, NULL, '{"id":"g4","name":"Ada","city":"zürich","email":"g4@one.example","tier":"BASIC","payment":"{\"Cash\":{}}","addresses":"[]","tags":"[\"quiet\"]","@deleted":true}'),
	(1, NULL, 1, 'guests#byTag#1#', '', 'quiet#g4#', '', '01QAN44300JFN4WPCGZBG2GZF6', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"g4","name":"Ada","city":"zürich","email":"g4@one.example","tier":"BASIC","payment":"{\"Cash\":{}}","addresses":"[]","tags":"[\"quiet\"]","@deleted":true}'),
	(0, NULL, 1, 'chambers#byName#1#', '', 'Attic#', '', '01QAN44300Q7TJRJTZS3V0W1N8', NULL, NULL, NULL, NULL, NULL, NULL, '{"number":1}'),
	(0, NULL, 1, 'chambers#byFeature#1#', '', 'view#8000000000000001', '', '01QAN44300Q7TJRJTZS3V0W1N8', NULL, NULL, NULL, NULL, NULL, NULL, '{"number":1}'),
	(0, NULL, 1, 'chambers#byFeature#1#', '', 'bath#8000000000000001', '', '01QAN44300Q7TJRJTZS3V0W1N8', NULL, NULL, NULL, NULL, NULL, NULL, '{"number":1}'),
	(0, 1901404800000, 1, 'holds#', '', 'live#', '', '01QAN44300H73APVENZYBST8CK', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"live","code":"L","taken":"2030-04-01T00:00:00.000000000Z"}'),
	(0, 1901404800000, 1, 'holds#byCode#1#', '', 'L#', '', '01QAN44300H73APVENZYBST8CK', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"live"}'),
	(0, 1901242800000, 1, 'holds#', '', 'stale#', '', '01QAN443000Z8SYNZACC761FWM', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"stale","code":"S","taken":"2030-03-30T03:00:00.000000000Z"}'),
	(0, 1901242800000, 1, 'holds#byCode#1#', '', 'S#', '', '01QAN443000Z8SYNZACC761FWM', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"stale"}'),
	(0, NULL, 1, 'guests#', 'Zürich-東京', 'g1#', '', '01QAN44300VFTKEFFCSA2A3TYM', 'guests#byCity#1#oslo#BASIC#g1#', 'guests#changes#1#01QAN44300VFTKEFFCSA2A3TYM#g1#', NULL, NULL, NULL, NULL, '{"id":"g1","name":"José","city":"Oslo","email":"g1@one.example","tier":"BASIC","payment":"{\"Cash\":{}}","addresses":"[]","tags":"[]"}'),
	(0, NULL, 1, 'guests#byName#1#', 'Zürich-東京', 'jos~c3~a9#', '', '01QAN44300VFTKEFFCSA2A3TYM', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"g1","name":"José","city":"Oslo","email":"g1@one.example","tier":"BASIC","payment":"{\"Cash\":{}}","addresses":"[]","tags":"[]"}'),
	(0, 1901404800000, 1, 'holds#', 'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx', 'live#', '', '01QAN44300MJYT89Q1TPC10HPQ', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"live","code":"L","taken":"2030-04-01T00:00:00.000000000Z"}'),
	(0, 1901404800000, 1, 'holds#byCode#1#', 'xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx', 'L#', '', '01QAN44300MJYT89Q1TPC10HPQ', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"live"}'),
	(0, 1901836800000, 1, '_receipts#', '', 'plain#', '', '01QAN44300MAGK0RRTAFZH8ES5', NULL, NULL, NULL, NULL, NULL, NULL, '{"key":"plain","until":1901836800000}'),
	(0, NULL, 1, 'bookings#', '', '00000000-0000-0000-0000-000000000001#', '', '01QAN44300MAGK0RRTAFZH8ES5', 'bookings#byRoom#1#80000000000000012030-03-25T03:59:59.000000000Z#00000000-0000-0000-0000-000000000001#', NULL, NULL, NULL, NULL, NULL, '{"id":"00000000-0000-0000-0000-000000000001","room":1,"guest":"g1","placed":"2030-03-25T03:59:59.000000000Z","price":"80.00"}'),
	(0, NULL, 1, 'bookings#byGuest#1#', '', 'g1#2500000000028#00000000-0000-0000-0000-000000000001#', '', '01QAN44300MAGK0RRTAFZH8ES5', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"00000000-0000-0000-0000-000000000001","room":1,"guest":"g1","placed":"2030-03-25T03:59:59.000000000Z","price":"80.00"}'),
	(0, 1901404800000, 1, '_heads#', '', 'bookings#35087099bce93507debb9bcaea5fbfb4#', '', '01QAN443006J852FGVJ81VP40G', NULL, NULL, NULL, NULL, NULL, NULL, '{"table":"bookings","group":"35087099bce93507debb9bcaea5fbfb4","until":1901404800000}'),
	(2, NULL, 2, 'chambers#', '', '8000000000000001', '', '01QAN44300SWPX3HERTQT2A6SJ', 'chambers#byWing#2#main#8000000000000001', NULL, NULL, NULL, NULL, NULL, '{"number":1,"name":"Attic","phone":"101","colour":"\"#00ff7f\"","bed":"{\"kind\":\"twin\",\"width\":90}","features":"[\"view\",\"bath\"]","views":3,"wing":"main"}'),
	(3, NULL, 1, 'totals.lock#', '', 'lock#', '', '01QAN7HYM0NJGZF8SYGJCBF4BF', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"lock","round":3,"items":"[]","at":1901235600000}'),
	(0, 1901404800000, 1, '_heads#', '', 'bookings#1e622f771864a1ddb067f9743d39d9fb#', '', '01QAN7HYM0FT78N8R30AXJQT29', NULL, NULL, NULL, NULL, NULL, NULL, '{"table":"bookings","group":"1e622f771864a1ddb067f9743d39d9fb","until":1901404800000}'),
	(0, 1903305600000, 1, 'totals.values#', '', 'daily(room)day[Europe/Berlin]#800001ba86358800[$221$22]#', '', '01QAN44300ZT97JCMH7VNQDR1B', NULL, NULL, NULL, NULL, NULL, NULL, '{"total":"daily(room)day[Europe/Berlin]","bucket":1900627200000,"group":"[\"1\"]","measures":"{\"counter:cents\":8000,\"distinct:guests\":\"set:13:emLFWsjUu14=\"}","round":1,"expiresAt":1903302000000}'),
	(0, NULL, 1, 'totals.values#', '', 'weekly()week[America/New_York]#800001ba62290400[]#', '', '01QAN44300ZT97JCMH7VNQDR1B', NULL, NULL, NULL, NULL, NULL, NULL, '{"total":"weekly()week[America/New_York]","bucket":1900022400000,"group":"[]","measures":"{\"gauge:stays\":1}","round":1}'),
	(0, 1901836800000, 1, '_receipts#', '', 'number#', '', '01QAN443009K82GFW125GB6SF3', NULL, NULL, NULL, NULL, NULL, NULL, '{"key":"number","until":1901836800000,"result":"9223372036854775807"}'),
	(0, NULL, 1, 'bookings#', '', '00000000-0000-0000-0000-000000000002#', '', '01QAN443009K82GFW125GB6SF3', 'bookings#byRoom#1#80000000000000012030-03-31T21:59:59.000000000Z#00000000-0000-0000-0000-000000000002#', NULL, NULL, NULL, NULL, NULL, '{"id":"00000000-0000-0000-0000-000000000002","room":1,"guest":"g2","placed":"2030-03-31T21:59:59.000000000Z","price":"120.50"}'),
	(0, NULL, 1, 'bookings#byGuest#1#', '', 'g2#2500000000031205#00000000-0000-0000-0000-000000000002#', '', '01QAN443009K82GFW125GB6SF3', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"00000000-0000-0000-0000-000000000002","room":1,"guest":"g2","placed":"2030-03-31T21:59:59.000000000Z","price":"120.50"}'),
	(0, 1901404800000, 1, '_heads#', '', 'bookings#480beb2d738a16f0728acf5b176e6f89#', '', '01QAN443009K82GFW125GB6SF3', NULL, NULL, NULL, NULL, NULL, NULL, '{"table":"bookings","group":"480beb2d738a16f0728acf5b176e6f89","until":1901404800000}'),
	(0, 1901836800000, 1, '_receipts#', '', 'record#', '', '01QAN443006J852FGVJ81VP40G', NULL, NULL, NULL, NULL, NULL, NULL, '{"key":"record","until":1901836800000,"result":"{\"room\":\"Attic\",\"price\":\"80.00\"}"}'),
	(0, NULL, 1, 'bookings#', '', '00000000-0000-0000-0000-000000000003#', '', '01QAN443006J852FGVJ81VP40G', 'bookings#byRoom#1#80000000000000022030-03-31T22:00:00.000000000Z#00000000-0000-0000-0000-000000000003#', NULL, NULL, NULL, NULL, NULL, '{"id":"00000000-0000-0000-0000-000000000003","room":2,"guest":"g1","placed":"2030-03-31T22:00:00.000000000Z","price":"99.99"}'),
	(0, NULL, 1, 'bookings#byGuest#1#', '', 'g1#2500000000029999#00000000-0000-0000-0000-000000000003#', '', '01QAN443006J852FGVJ81VP40G', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"00000000-0000-0000-0000-000000000003","room":2,"guest":"g1","placed":"2030-03-31T22:00:00.000000000Z","price":"99.99"}'),
	(0, 1901404800000, 1, '_heads#', '', 'bookings#a7377d4813601eac7d08cc23d9f1c421#', '', '01QAN443006J852FGVJ81VP40G', NULL, NULL, NULL, NULL, NULL, NULL, '{"table":"bookings","group":"a7377d4813601eac7d08cc23d9f1c421","until":1901404800000}'),
	(0, NULL, 1, 'outbox.notices#', '', 'audit$2001QAN44300F8HYA02RQEWMRQNB#', '', '01QAN443007ZRRPZX7CVJ0PC9W', '!p37ad933ddf18b40ee3b0c4423e23e8160039594a', NULL, NULL, NULL, NULL, 18446744073709551616, '{"number":11,"@key":"audit 01QAN44300F8HYA02RQEWMRQNB","@of":"b","@queue":"p37ad933ddf18b40ee3b0c4423e23e8160039594a"}'),
	(2, NULL, 1, 'outbox.notices#', '', 'mail$2001QAN5V0PWTS1AP95Q487MFH43#', '', '01QAN5V0GMDVJNA22VAXZTAH75', '!p2ef0f040d6cebc18e3b0c442ca978112ca1bbdca', NULL, NULL, NULL, NULL, 18446744073709551616, '{"number":1,"@key":"mail 01QAN5V0PWTS1AP95Q487MFH43","@of":"a","@queue":"p2ef0f040d6cebc18e3b0c442ca978112ca1bbdca","@order":"00000000000000010000000000000000","@tries":1,"@due":1901233800700,"@error":"java.lang.IllegalStateException: No route for notice 1"}'),
	(2, NULL, 1, 'outbox.notices#', '', 'mail$2001QAN44300F8HYA02RQEWMRQNB#', '', '01QAN443004QK6TWTXVGD5QVTQ', '!s7367ab9a4545590201QAN44300F8HYA02RQEWMRQNB00d8d3f11739d2f3', NULL, NULL, NULL, NULL, 1993586245632000000, '{"number":11,"@key":"mail 01QAN44300F8HYA02RQEWMRQNB","@of":"b","@queue":"s7367ab9a4545590201QAN44300F8HYA02RQEWMRQNB00d8d3f11739d2f3","@order":"00000000000000001baaa420c0000000","@tries":1,"@error":"java.lang.IllegalStateException: No route for notice 11"}'),
	(0, NULL, 1, 'outbox.notices#', '', 'audit$2001QAN5V0PWTS1AP95Q487MFH43#', '', '01QAN5V0PWFM25XFE2ZY65Y8EC', '!p37ad933ddf18b40ee3b0c442ca978112ca1bbdca', NULL, NULL, NULL, NULL, 18446744073709551616, '{"number":1,"@key":"audit 01QAN5V0PWTS1AP95Q487MFH43","@of":"a","@queue":"p37ad933ddf18b40ee3b0c442ca978112ca1bbdca"}'),
	(0, NULL, 1, 'outbox.notices#', '', 'audit$2001QAN5V0KRKRZK46DE2GJRQ888#', '', '01QAN5V0KR1WQPMMAGDBTP14MD', '!p37ad933ddf18b40ee3b0c442ca978112ca1bbdca', NULL, NULL, NULL, NULL, 18446744073709551617, '{"number":2,"@key":"audit 01QAN5V0KRKRZK46DE2GJRQ888","@of":"a","@queue":"p37ad933ddf18b40ee3b0c442ca978112ca1bbdca"}'),
	(0, NULL, 1, 'outbox.notices#', '', 'mail$2001QAN5V0KRKRZK46DE2GJRQ888#', '', '01QAN5V0KR1WQPMMAGDBTP14MD', '!p2ef0f040d6cebc18e3b0c442ca978112ca1bbdca', NULL, NULL, NULL, NULL, 18446744073709551617, '{"number":2,"@key":"mail 01QAN5V0KRKRZK46DE2GJRQ888","@of":"a","@queue":"p2ef0f040d6cebc18e3b0c442ca978112ca1bbdca"}'),
	(0, NULL, 1, 'outbox.notices#', '', 'audit$2001QAN5V0GM2EBP0AGEHKTVNZKV#', '', '01QAN5V0GMFRQE1GPYBT8VKG1R', '!p37ad933ddf18b40ee3b0c442ca978112ca1bbdca', NULL, NULL, NULL, NULL, 18446744073709551618, '{"number":3,"@key":"audit 01QAN5V0GM2EBP0AGEHKTVNZKV","@of":"a","@queue":"p37ad933ddf18b40ee3b0c442ca978112ca1bbdca"}'),
	(0, NULL, 1, 'outbox.notices#', '', 'mail$2001QAN5V0GM2EBP0AGEHKTVNZKV#', '', '01QAN5V0GMFRQE1GPYBT8VKG1R', '!p2ef0f040d6cebc18e3b0c442ca978112ca1bbdca', NULL, NULL, NULL, NULL, 18446744073709551618, '{"number":3,"@key":"mail 01QAN5V0GM2EBP0AGEHKTVNZKV","@of":"a","@queue":"p2ef0f040d6cebc18e3b0c442ca978112ca1bbdca"}'),
	(0, NULL, 1, 'outbox.notices#', '', 'audit$2001QAN5V0GM54TR8PDC04VT5DQP#', '', '01QAN5V0GMKJJPBJ2J5MNB154Q', '!p37ad933ddf18b40ee3b0c442ca978112ca1bbdca', NULL, NULL, NULL, NULL, 18446744073709551619, '{"number":4,"@key":"audit 01QAN5V0GM54TR8PDC04VT5DQP","@of":"a","@queue":"p37ad933ddf18b40ee3b0c442ca978112ca1bbdca"}'),
	(0, NULL, 1, 'outbox.notices#', '', 'mail$2001QAN5V0GM54TR8PDC04VT5DQP#', '', '01QAN5V0GMKJJPBJ2J5MNB154Q', '!p2ef0f040d6cebc18e3b0c442ca978112ca1bbdca', NULL, NULL, NULL, NULL, 18446744073709551619, '{"number":4,"@key":"mail 01QAN5V0GM54TR8PDC04VT5DQP","@of":"a","@queue":"p2ef0f040d6cebc18e3b0c442ca978112ca1bbdca"}'),
	(0, NULL, 1, 'outbox.notices#', '', 'audit$2001QAN5V0GM6Q3CTDJY01TFHTZP#', '', '01QAN5V0GMWS6N4WBFD6B33PW6', '!p37ad933ddf18b40ee3b0c4423e23e8160039594a', NULL, NULL, NULL, NULL, 18446744073709551617, '{"number":12,"@key":"audit 01QAN5V0GM6Q3CTDJY01TFHTZP","@of":"b","@queue":"p37ad933ddf18b40ee3b0c4423e23e8160039594a"}'),
	(0, NULL, 1, 'outbox.notices#', '', 'mail$2001QAN5V0GM6Q3CTDJY01TFHTZP#', '', '01QAN5V0GMWS6N4WBFD6B33PW6', '!p2ef0f040d6cebc18e3b0c4423e23e8160039594a', NULL, NULL, NULL, NULL, 18446744073709551616, '{"number":12,"@key":"mail 01QAN5V0GM6Q3CTDJY01TFHTZP","@of":"b","@queue":"p2ef0f040d6cebc18e3b0c4423e23e8160039594a"}'),
	(0, NULL, 1, 'outbox.notices#', 'Zürich-東京', 'audit$2001QAN5V0GMSN3VFFJAMZANC8F2#', '', '01QAN5V0GM1V103FYS9JVY6V4E', '!p37ad933ddf18b40e3c455e61ca978112ca1bbdca', NULL, NULL, NULL, NULL, 18446744073709551616, '{"number":21,"@key":"audit 01QAN5V0GMSN3VFFJAMZANC8F2","@of":"a","@queue":"p37ad933ddf18b40e3c455e61ca978112ca1bbdca"}'),
	(0, NULL, 1, 'outbox.notices#', 'Zürich-東京', 'mail$2001QAN5V0GMSN3VFFJAMZANC8F2#', '', '01QAN5V0GM1V103FYS9JVY6V4E', '!p2ef0f040d6cebc183c455e61ca978112ca1bbdca', NULL, NULL, NULL, NULL, 18446744073709551616, '{"number":21,"@key":"mail 01QAN5V0GMSN3VFFJAMZANC8F2","@of":"a","@queue":"p2ef0f040d6cebc183c455e61ca978112ca1bbdca"}'),
	(0, 1903820400000, 1, 'totals.values#', '', 'daily(room)day[Europe/Berlin]#800001baa51bb000[$221$22]#', '', '01QAN7HYM0V4HTGN6DY8B57SF5', NULL, NULL, NULL, NULL, NULL, NULL, '{"total":"daily(room)day[Europe/Berlin]","bucket":1901145600000,"group":"[\"1\"]","measures":"{\"counter:cents\":12050,\"distinct:guests\":\"set:13:89KoNr+oPPs=\"}","round":2,"expiresAt":1903816800000}'),
	(0, 1903906800000, 1, 'totals.values#', '', 'daily(room)day[Europe/Berlin]#800001baaa420c00[$222$22]#', '', '01QAN7HYM0V4HTGN6DY8B57SF5', NULL, NULL, NULL, NULL, NULL, NULL, '{"total":"daily(room)day[Europe/Berlin]","bucket":1901232000000,"group":"[\"2\"]","measures":"{\"counter:cents\":9999,\"distinct:guests\":\"set:13:emLFWsjUu14=\"}","round":2,"expiresAt":1903903200000}'),
	(0, NULL, 1, 'totals.values#', '', 'weekly()week[America/New_York]#800001ba86358800[]#', '', '01QAN7HYM0V4HTGN6DY8B57SF5', NULL, NULL, NULL, NULL, NULL, NULL, '{"total":"weekly()week[America/New_York]","bucket":1900627200000,"group":"[]","measures":"{\"gauge:stays\":2}","round":2}'),
	(0, NULL, 2, 'readings#', '', '2500000000021#', '', '01QAN7HYM09B65B1TE61Q078WW', 'readings#bySpan#1#kWh#2500000000083456#2500000000021#', NULL, NULL, NULL, NULL, NULL, '{"id":"10","unit":"kWh","text":"東京 ~ 😀","whole":"9007199254740993","real":"1.0E300","flag":true,"amount":"1E+30","big":"1267650600228229401496703205376","at":"~50000012000-01-01T00:00:00.000000000Z","day":"2028-02-29","time":"23:59:59.999999999","local":"2021-01-03T09:30:00.500","offset":"2021-01-03T01:30-08:00","zoned":"2021-12-24T18:00+01:00[Europe/Paris]","month":"2000-01","span":"34560000","uuid":"ffffffff-ffff-ffff-ffff-fffffffffffe","bytes":"VS07U","sky":"RAIN","fee":"0.25"}'),
	(0, NULL, 2, 'readings#byAll#1#', '', '~e6~9d~b1~e4~ba~ac$20~7e$20~f0~9f~98~80#8020000000000001fe37e43c8800759c12500000000311#2500000000311267650600228229401496703205376#~7e50000012000-01-01T00:00:00.000000000Z#2028-02-29#23:59:59.999999999#2021-01-03T09:30:00.500#2021-01-03T09:30:00.000000000Z#2021-12-24T17:00:00.000000000Z#2000-01-01#2500000000083456#ffffffff-ffff-ffff-ffff-fffffffffffe#VS07U#RAIN#', '', '01QAN7HYM09B65B1TE61Q078WW', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"10","unit":"kWh","text":"東京 ~ 😀","whole":"9007199254740993","real":"1.0E300","flag":true,"amount":"1E+30","big":"1267650600228229401496703205376","at":"~50000012000-01-01T00:00:00.000000000Z","day":"2028-02-29","time":"23:59:59.999999999","local":"2021-01-03T09:30:00.500","offset":"2021-01-03T01:30-08:00","zoned":"2021-12-24T18:00+01:00[Europe/Paris]","month":"2000-01","span":"34560000","uuid":"ffffffff-ffff-ffff-ffff-fffffffffffe","bytes":"VS07U","sky":"RAIN","fee":"0.25"}'),
	(0, NULL, 2, 'guests#', '', 'g2#', '', '01QAN7HYM0W73ZR4RAPPW1K8FM', 'guests#byCity#1#zu~cc~88rich#BASIC#g2#', 'guests#changes#1#01QAN7HYM0W73ZR4RAPPW1K8FM#g2#', NULL, NULL, NULL, NULL, '{"id":"g2","name":"JOSÉ","city":"ZÜRICH","email":"g2@one.example","tier":"BASIC","payment":"{\"Cash\":{}}","addresses":"[]","tags":"[\"QUIET\"]","domain":"chosen.example","@version":2}'),
	(0, NULL, 2, 'guests#byName#1#', '', 'jose~cc~81#', '', '01QAN7HYM0W73ZR4RAPPW1K8FM', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"g2","name":"JOSÉ","city":"ZÜRICH","email":"g2@one.example","tier":"BASIC","payment":"{\"Cash\":{}}","addresses":"[]","tags":"[\"QUIET\"]","domain":"chosen.example","@version":2}'),
	(0, NULL, 2, 'guests#byTag#1#', '', 'quiet#g2#', '', '01QAN7HYM0W73ZR4RAPPW1K8FM', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"g2","name":"JOSÉ","city":"ZÜRICH","email":"g2@one.example","tier":"BASIC","payment":"{\"Cash\":{}}","addresses":"[]","tags":"[\"QUIET\"]","domain":"chosen.example","@version":2}'),
	(0, NULL, 3, 'chambers#', '', '8000000000000002', '', '01QAN7HYM0YCYAP6MTWWX80046', 'chambers#byWing#2#east#8000000000000002', NULL, NULL, NULL, NULL, NULL, '{"number":2,"name":"Loft","colour":"\"#000000\"","bed":"{\"kind\":\"king\",\"width\":180}","features":"[\"view\"]","views":0,"wing":"east","phone":"none"}'),
	(0, NULL, 3, 'chambers#byName#1#', '', 'Loft#', '', '01QAN7HYM0YCYAP6MTWWX80046', NULL, NULL, NULL, NULL, NULL, NULL, '{"number":2}'),
	(0, NULL, 3, 'chambers#byFeature#1#', '', 'view#8000000000000002', '', '01QAN7HYM0YCYAP6MTWWX80046', NULL, NULL, NULL, NULL, NULL, NULL, '{"number":2}'),
	(1, NULL, 1, 'totals.lock#', '', 'fill#', '', '01QAN7HYM0RWHA5NF8VCBP31KT', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"fill","round":2,"items":"[\"01QAN7HYM00MQ0EY8KBAHVPH25\",\"monthly()month[Asia/Kolkata].counter:cents 8 1901235600000 false 01QAN7HYM04STDNH6GHXENKQNM 01QAN7HYM0DA798RDRZC6B2ZN1 01QAN7HYM0WN0XWBQRT81FYB7T\"]","at":1901235600000}'),
	(1, NULL, 2, 'guests#', '', 'g3#', '', '01QANAZT8090RDN0E2K1JNET8Q', 'guests#byCity#1#z~c3~bcrich#BASIC#g3#', 'guests#changes#1#01QANAZT8090RDN0E2K1JNET8Q#g3#', NULL, NULL, NULL, NULL, '{"id":"g3","name":"Strauß","city":"ZÜRICH","email":"g3@two.example","tier":"BASIC","payment":"{\"Cash\":{}}","addresses":"[]","tags":"[]","domain":"one.example","@version":2,"@was":"{\"1\":{\"email\":\"g3@one.example\"}}"}'),
	(1, NULL, 2, 'guests#byName#1#', '', 'strauss#', '', '01QANAZT8090RDN0E2K1JNET8Q', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"g3","name":"Strauß","city":"ZÜRICH","email":"g3@two.example","tier":"BASIC","payment":"{\"Cash\":{}}","addresses":"[]","tags":"[]","domain":"one.example","@version":2,"@was":"{\"1\":{\"email\":\"g3@one.example\"}}"}'),
	(0, NULL, 1, 'totals.values#', '', 'monthly()month[Asia/Kolkata]#800001ba0a9ce800[]#', '', '01QAN7HYM0NJGZF8SYGJCBF4BF', NULL, NULL, NULL, NULL, NULL, NULL, '{"total":"monthly()month[Asia/Kolkata]","bucket":1898553600000,"group":"[]","measures":"{\"counter:cents\":8000}","round":3}'),
	(0, NULL, 1, 'totals.values#', '', 'monthly()month[Asia/Kolkata]#800001baaa420c00[]#', '', '01QAN7HYM0NJGZF8SYGJCBF4BF', NULL, NULL, NULL, NULL, NULL, NULL, '{"total":"monthly()month[Asia/Kolkata]","bucket":1901232000000,"group":"[]","measures":"{\"counter:cents\":22049}","round":3}'),
	(0, NULL, 1, 'bookings#', '', '00000000-0000-0000-0000-000000000004#', '', '01QAN7HYM0FT78N8R30AXJQT29', 'bookings#byRoom#1#80000000000000012030-04-01T01:00:00.000000000Z#00000000-0000-0000-0000-000000000004#', NULL, NULL, NULL, NULL, NULL, '{"id":"00000000-0000-0000-0000-000000000004","room":1,"guest":"g3","placed":"2030-04-01T01:00:00.000000000Z","price":"10.00"}'),
	(0, NULL, 2, 'outbox.notices#', '', 'audit$2001QAN7HYM0W547SSDSPXTWAH8W#', '', '01QAN7HYM0FT78N8R30AXJQT29', '!p37ad933ddf18b40ee3b0c442ca978112ca1bbdca', NULL, NULL, NULL, NULL, 18446744073709551620, '{"number":5,"language":"de","@key":"audit 01QAN7HYM0W547SSDSPXTWAH8W","@of":"a","@queue":"p37ad933ddf18b40ee3b0c442ca978112ca1bbdca"}'),
	(0, NULL, 2, 'outbox.notices#', '', 'mail$2001QAN7HYM0W547SSDSPXTWAH8W#', '', '01QAN7HYM0FT78N8R30AXJQT29', '!p2ef0f040d6cebc18e3b0c442ca978112ca1bbdca', NULL, NULL, NULL, NULL, 18446744073709551620, '{"number":5,"language":"de","@key":"mail 01QAN7HYM0W547SSDSPXTWAH8W","@of":"a","@queue":"p2ef0f040d6cebc18e3b0c442ca978112ca1bbdca"}'),
	(0, NULL, 1, 'totals.log#', '', '01QAN7HYM0C6ZRBDRZG32X790V#', '', '01QAN7HYM0FT78N8R30AXJQT29', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"01QAN7HYM0C6ZRBDRZG32X790V","data":"KLUv/WQ4AJUGAPKMKiFAafQAv+iyERFcW2hps6rSQG8qAYBMVaxAr+3iMYqiHAiRc1F/M5IWIB1toin8pM3Tb5kvtxeGkpR3JnaNAxIAxVR6gNBwA6RfrN4kmuF4JOPe4JZcxALPcaazQHBQMC5TFnu3bP0u7N+MbyPkpJRajO1Pf6z6z0sfQ0khFF4sXjROKlGSpRArsZtRVh9AnEHrVbSnoaGhtB6PjA25NcYQNqfF+LupNIGhDgBIS+DEBlhNPutCFKZQdLCH1cCRc8ClFXvVaR/PPHYO5wtAAVvWnD0="}'),
	(0, NULL, 1, 'bookings#byGuest#1#', '', 'g3#2500000000021#00000000-0000-0000-0000-000000000004#', '', '01QAN7HYM0FT78N8R30AXJQT29', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"00000000-0000-0000-0000-000000000004","room":1,"guest":"g3","placed":"2030-04-01T01:00:00.000000000Z","price":"10.00"}'),
	(0, 1901404800000, 1, '_heads#', '', 'bookings#de481dd13a30d0f17958ffe5f6ea7702#', '', '01QAN7HYM0FT78N8R30AXJQT29', NULL, NULL, NULL, NULL, NULL, NULL, '{"table":"bookings","group":"de481dd13a30d0f17958ffe5f6ea7702","until":1901404800000}'),
	(0, NULL, 1, 'bookings#', 'Zürich-東京', '00000000-0000-0000-0000-000000000003#', '', '01QAN7HYM01SEGH56R7TXH0Y4S', 'bookings#byRoom#1#80000000000000022030-03-31T22:00:00.000000000Z#00000000-0000-0000-0000-000000000003#', NULL, NULL, NULL, NULL, NULL, '{"id":"00000000-0000-0000-0000-000000000003","room":2,"guest":"g1","placed":"2030-03-31T22:00:00.000000000Z","price":"99.99"}'),
	(0, NULL, 1, 'bookings#byGuest#1#', 'Zürich-東京', 'g1#2500000000029999#00000000-0000-0000-0000-000000000003#', '', '01QAN7HYM01SEGH56R7TXH0Y4S', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"00000000-0000-0000-0000-000000000003","room":2,"guest":"g1","placed":"2030-03-31T22:00:00.000000000Z","price":"99.99"}'),
	(0, 1901404800000, 1, '_heads#', 'Zürich-東京', 'bookings#a7377d4813601eac7d08cc23d9f1c421#', '', '01QAN7HYM01SEGH56R7TXH0Y4S', NULL, NULL, NULL, NULL, NULL, NULL, '{"table":"bookings","group":"a7377d4813601eac7d08cc23d9f1c421","until":1901404800000}'),
	(0, 1901404800000, 1, '_heads#', 'Zürich-東京', 'bookings#35087099bce93507debb9bcaea5fbfb4#', '', '01QAN7HYM01SEGH56R7TXH0Y4S', NULL, NULL, NULL, NULL, NULL, NULL, '{"table":"bookings","group":"35087099bce93507debb9bcaea5fbfb4","until":1901404800000}'),
	(1, NULL, 1, 'totals.lock#', 'Zürich-東京', 'lock#', '', '01QAN7HYM03DQNWGCF4MNNKDM8', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"lock","round":1,"items":"[]","at":1901235600000}'),
	(0, 1903906800000, 1, 'totals.values#', 'Zürich-東京', 'daily(room)day[Europe/Berlin]#800001baaa420c00[$222$22]#', '', '01QAN7HYM03DQNWGCF4MNNKDM8', NULL, NULL, NULL, NULL, NULL, NULL, '{"total":"daily(room)day[Europe/Berlin]","bucket":1901232000000,"group":"[\"2\"]","measures":"{\"counter:cents\":9999,\"distinct:guests\":\"set:13:emLFWsjUu14=\"}","round":1,"expiresAt":1903903200000}'),
	(0, NULL, 1, 'totals.values#', 'Zürich-東京', 'monthly()month[Asia/Kolkata]#800001baaa420c00[]#', '', '01QAN7HYM03DQNWGCF4MNNKDM8', NULL, NULL, NULL, NULL, NULL, NULL, '{"total":"monthly()month[Asia/Kolkata]","bucket":1901232000000,"group":"[]","measures":"{\"counter:cents\":9999}","round":1}'),
	(0, NULL, 1, 'totals.values#', 'Zürich-東京', 'weekly()week[America/New_York]#800001ba86358800[]#', '', '01QAN7HYM03DQNWGCF4MNNKDM8', NULL, NULL, NULL, NULL, NULL, NULL, '{"total":"weekly()week[America/New_York]","bucket":1900627200000,"group":"[]","measures":"{\"gauge:stays\":1}","round":1}'),
	(0, 1901840400000, 1, '_receipts#', 'Zürich-東京', 'plain#', '', '01QAN7HYM0028BF5D8201RR0Q0', NULL, NULL, NULL, NULL, NULL, NULL, '{"key":"plain","until":1901840400000}'),
	(0, NULL, 1, 'bookings#', 'Zürich-東京', '00000000-0000-0000-0000-000000000002#', '', '01QAN7HYM0028BF5D8201RR0Q0', 'bookings#byRoom#1#80000000000000012030-03-31T21:59:59.000000000Z#00000000-0000-0000-0000-000000000002#', NULL, NULL, NULL, NULL, NULL, '{"id":"00000000-0000-0000-0000-000000000002","room":1,"guest":"g2","placed":"2030-03-31T21:59:59.000000000Z","price":"120.50"}'),
	(0, NULL, 2, 'outbox.notices#', 'Zürich-東京', 'audit$2001QAN7HYM0S335EV6DSE6YH14A#', '', '01QAN7HYM0028BF5D8201RR0Q0', '!p37ad933ddf18b40e3c455e61ca978112ca1bbdca', NULL, NULL, NULL, NULL, 18446744073709551617, '{"number":22,"language":"ja","@key":"audit 01QAN7HYM0S335EV6DSE6YH14A","@of":"a","@queue":"p37ad933ddf18b40e3c455e61ca978112ca1bbdca"}'),
	(0, NULL, 2, 'outbox.notices#', 'Zürich-東京', 'mail$2001QAN7HYM0S335EV6DSE6YH14A#', '', '01QAN7HYM0028BF5D8201RR0Q0', '!p2ef0f040d6cebc183c455e61ca978112ca1bbdca', NULL, NULL, NULL, NULL, 18446744073709551617, '{"number":22,"language":"ja","@key":"mail 01QAN7HYM0S335EV6DSE6YH14A","@of":"a","@queue":"p2ef0f040d6cebc183c455e61ca978112ca1bbdca"}'),
	(0, NULL, 1, 'totals.log#', 'Zürich-東京', '01QAN7HYM03WEXWKN4V2PM4T6P#', '', '01QAN7HYM0028BF5D8201RR0Q0', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"01QAN7HYM03WEXWKN4V2PM4T6P","data":"KLUv/WQ6AM0GAGJNLCIwiegB8CZWgbOPKb/zT3eXBLNWwRjxBvhKvO9seQUlBQVx03uTkrC2/chfIB2rwiHY+VDUtjZ3bjssKSnvVPwcJwHJsh76BQYPZyDdROqQwhkKkXzcH+zUm1igNhp/oIxfJJimsGa9cvXrNNvMaGuErBZiJaxxtdObRt3O+w1LzMIYhR2MHY7VWhAAjK0EU/xmlNQHEE94eglc1NAA/dNCJGNDdq4xhM2KNbYN0T9gKQ8ASUMDSNAEHpwwz7oQhSkUHfBhNcA6HWZpJV5BeGDoncM7AFClGjfX"}'),
	(0, NULL, 1, 'bookings#byGuest#1#', 'Zürich-東京', 'g2#2500000000031205#00000000-0000-0000-0000-000000000002#', '', '01QAN7HYM0028BF5D8201RR0Q0', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"00000000-0000-0000-0000-000000000002","room":1,"guest":"g2","placed":"2030-03-31T21:59:59.000000000Z","price":"120.50"}'),
	(0, 1901404800000, 1, '_heads#', 'Zürich-東京', 'bookings#1e622f771864a1ddb067f9743d39d9fb#', '', '01QAN7HYM0028BF5D8201RR0Q0', NULL, NULL, NULL, NULL, NULL, NULL, '{"table":"bookings","group":"1e622f771864a1ddb067f9743d39d9fb","until":1901404800000}'),
	(0, 1901404800000, 1, '_heads#', 'Zürich-東京', 'bookings#480beb2d738a16f0728acf5b176e6f89#', '', '01QAN7HYM0028BF5D8201RR0Q0', NULL, NULL, NULL, NULL, NULL, NULL, '{"table":"bookings","group":"480beb2d738a16f0728acf5b176e6f89","until":1901404800000}'),
	(0, NULL, 1, 'bookmarks#', '', '#', '', '01QAN7HYM09JQF44PRPFSQ0698', NULL, NULL, NULL, NULL, NULL, NULL, '{"plain":"AAVCQVNJQwACZzOkoxqwxLejtQ","sealed":"-qjAnGAtGqKRljBOaaQJ0Wm6KDb5U8N5UyQxW3QQ1Bkcwi7biQfeAbvzHpgirtdjbc13I9szCxH5_Lln91mF3Po3_q4DspccrjXQGHgS13VqxN2QvtR3G3UF9Ke2N1cG2FgEUJUP9j6O3uPuMEtQuoc-O0UH8blZzZvjPjh0OqeG0T1_oWKJ6bRz_O9_DjTKE601DRoTzWxaxfvBTBhRKt25zshX_Ns0YtwX1mFpp8EuE2Y5Le3qcCugN00rRwCz7GfSlwUxRhHFmn27w1MyCrPF3hyO9mj14fDSA18tUUkEG0k-l2U46R-Q8TQC1ATkGuCuQ54sL0PDr0hj616uvgm2c5FNyOpWrQOfUYQemOPcXS4JHB2G6-aaayk","@key":""}');


--
-- Data for Name: _views; Type: TABLE DATA; Schema: cosmoskv; Owner: -
--

INSERT INTO cosmoskv._views VALUES
	('bookings#', 'bookings', '{"":"_partition","guest":"guest","placed":"placed","id":"id","room":"room","price":"price"}', 'd8d9ca4f6198730e8f207687ada799202c3b24133b77b81d6b3d181e9a52f119'),
	('bookmarks#', 'bookmarks', '{"@key":"@key","":"_partition","plain":"plain","sealed":"sealed"}', 'a3a269ef06cb8f776dc8208326d5630cec6f01ef657f43a53b8467a5f45def75'),
	('holds#', 'holds', '{"taken":"taken","":"_partition","id":"id","code":"code"}', 'f5c6a3b4e11614ebe0561fbfd2717c88dde8eff435d51d276888666bbdc40d4b'),
	('totals.lock#', 'totals.lock', '{"":"_partition","round":"round","at":"at","id":"id","items":"items"}', '235098bfdde6081a6aa8569388d8719868bd5043430205b3fa9759679f66e0a5'),
	('totals.log#', 'totals.log', '{"":"_partition","id":"id","data":"data"}', '483834ea2c3c965a2244887d5ca98f94f242e9360555ce54a22c55a0141275ee'),
	('totals.setAside#', 'totals.setAside', '{"":"_partition","data":"data","reason":"reason","at":"at","id":"id"}', 'a959edbbaeb8f0aa5acf87a2fa102d8be0e9a265662f1ad97bf37f6ed83c4736'),
	('totals.values#', 'totals.values', '{"":"_partition","group":"group","total":"total","bucket":"bucket","round":"round","measures":"measures","expiresAt":"expiresAt"}', '1285c2bda0601ea4bd6963eb57fd5c3c9088e4571a3468999484491126de19d0'),
	('chambers#', 'rooms', '{"views":"views","wing":"wing","":"_partition","bed":"bed","number":"number","name":"title","colour":"colour","features":"features"}', 'abb80ebfaf8ff0f3b75354ef8c4e4bcac73f13622e0708520f54910715c1b929'),
	('guests#', 'guests', '{"city":"city","name":"name","":"_partition","id":"id","addresses":"addresses","tags":"tags","@was":"@was","@version":"@version","domain":"domain","tier":"tier","payment":"payment","email":"email","@oldest":"@oldest"}', 'cc1a9025aca3e951cbdac26282a299dc0b18b8ac8fe3f869d2855255b75a56c0'),
	('outbox.notices#', 'outbox.notices', '{"@queue":"@queue","language":"language","@tries":"@tries","":"_partition","@claim":"@claim","@order":"@order","@due":"@due","@key":"@key","number":"number","@of":"@of","@error":"@error"}', 'e6d06900462fe7856f1e685f7a74d8c096dfedfd990210c216373989b3e566b6'),
	('readings#', 'readings', '{"at":"at","id":"id","uuid":"uuid","":"_partition","unit":"unit","span":"span","amount":"amount","whole":"whole","flag":"flag","day":"day","fee":"fee","sky":"sky","big":"big","time":"time","bytes":"bytes","days":"days","text":"text","zoned":"zoned","real":"real","local":"local","offset":"offset","month":"month","notes":"notes"}', '9cc99193f50a6968a7c4e0185e2a5fc505f539f3babc8063c7dea329fdacc9b8');


--
-- Name: _items _items_pkey; Type: CONSTRAINT; Schema: cosmoskv; Owner: -
--

ALTER TABLE ONLY cosmoskv._items
    ADD CONSTRAINT _items_pkey PRIMARY KEY (pk, part, sk, digest);


--
-- Name: _views _views_pkey; Type: CONSTRAINT; Schema: cosmoskv; Owner: -
--

ALTER TABLE ONLY cosmoskv._views
    ADD CONSTRAINT _views_pkey PRIMARY KEY (pk);


--
-- Name: _by_expiry; Type: INDEX; Schema: cosmoskv; Owner: -
--

CREATE INDEX _by_expiry ON cosmoskv._items USING btree (pk, expires_at) WHERE (expires_at IS NOT NULL);


--
-- Name: _by_queue; Type: INDEX; Schema: cosmoskv; Owner: -
--

CREATE INDEX _by_queue ON cosmoskv._items USING btree (slot0, rank) WHERE (rank IS NOT NULL);


--
-- Name: _by_slot0; Type: INDEX; Schema: cosmoskv; Owner: -
--

CREATE INDEX _by_slot0 ON cosmoskv._items USING btree (part, slot0) WHERE (slot0 IS NOT NULL);


--
-- Name: _by_slot1; Type: INDEX; Schema: cosmoskv; Owner: -
--

CREATE INDEX _by_slot1 ON cosmoskv._items USING btree (part, slot1) WHERE (slot1 IS NOT NULL);


--
-- Name: _by_slot2; Type: INDEX; Schema: cosmoskv; Owner: -
--

CREATE INDEX _by_slot2 ON cosmoskv._items USING btree (part, slot2) WHERE (slot2 IS NOT NULL);


--
-- Name: _by_slot3; Type: INDEX; Schema: cosmoskv; Owner: -
--

CREATE INDEX _by_slot3 ON cosmoskv._items USING btree (part, slot3) WHERE (slot3 IS NOT NULL);


--
-- PostgreSQL database dump complete
--
