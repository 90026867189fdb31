-- With psql -f, this saves the parts-* files.
create type size as enum ('SMALL','LARGE');
create table parts (id bigint primary key, name text, qty bigint, weight float8, sold boolean, doc jsonb, price numeric(12,3), big numeric, seen timestamptz, day date, opens time, local timestamp, zoned timestamptz, wait interval, ref uuid, photo bytea, size size, tags text[], counts int[], flags boolean[], rates numeric[], days date[], moments timestamptz[], waits interval[], blobs bytea[], docs jsonb[]);
insert into parts values
(1,'Bolt, "M8"',9007199254740993,1.234,true,'{"a": [1, 2.50]}',19.990,123456789012345678901234567890,'2021-01-03 09:30:00.25+00','2021-01-03','09:30','2021-01-03 09:30:05','2021-07-01 12:00+02','1 day 02:03:04.5','0e4a6c52-5c1e-4d0b-9d53-2f6f1f0f8a11','\x00ff','SMALL',array['x','a b','c,d','say "hi"','back\slash','NULL','','{}'],'{1,-2}','{t,f}','{1.500,2}','{2021-01-03}','{"2021-01-03 09:30+00"}','{"1 day","00:00:01"}',array['\x00ff'::bytea,'\x'],array['{"a": 1}'::jsonb,'"s"','2']),
(2,'',-5,1.5e-7,false,'"text"',-0.500,-1,'1890-01-01 00:00+00','0044-03-15 BC','23:59:59.999999','0001-01-01 00:00','1890-01-01 00:00+00','-1 day +02:00','00000000-0000-0000-0000-000000000000','\x','LARGE','{}','{}','{}','{}','{}','{}','{}','{}','{}'),
(3,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null,null),
(4,E'two\nlines é',0,1e20,true,'{}',1000.000,0,'12021-01-03 00:00+00','12021-01-03','00:00','0044-03-15 12:00 BC','0044-03-15 12:00+00 BC','100:00:00',null,'\xdeadbeef',null,'[0:1]={a,b}','{7}',null,null,null,null,'{-00:00:00.000001,"3 days"}',null,null);
set timezone='UTC';
\copy parts to 'parts-utc.csv' csv header
set timezone='Europe/Amsterdam';
\copy parts to 'parts-amsterdam.csv' csv header
\copy parts to 'parts-quoted.csv' csv header null 'NULL' force quote *
\copy parts to 'parts-text.tsv' with (header)
