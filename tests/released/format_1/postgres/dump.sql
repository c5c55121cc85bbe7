CREATE TABLE added_hosts (
    dataset bigint NOT NULL,
    host text NOT NULL
);
CREATE TABLE baselines (
    dataset bigint NOT NULL,
    page text NOT NULL,
    kind text NOT NULL,
    name text NOT NULL,
    signature text NOT NULL,
    usual text NOT NULL,
    low text NOT NULL,
    alarm bigint
);
CREATE TABLE changes (
    dataset bigint NOT NULL,
    seq bigint NOT NULL,
    run bigint NOT NULL,
    change text NOT NULL,
    item bigint NOT NULL,
    page text NOT NULL,
    key text NOT NULL,
    version integer NOT NULL,
    data text NOT NULL,
    before text,
    CONSTRAINT changes_change_check CHECK ((change = ANY (ARRAY['added'::text, 'changed'::text, 'removed'::text])))
);
CREATE TABLE crawlerhub_schema (
    version integer NOT NULL
);
CREATE TABLE datasets (
    id bigint NOT NULL,
    task text NOT NULL,
    params text NOT NULL,
    used double precision NOT NULL,
    items bigint DEFAULT 0 NOT NULL,
    seq bigint DEFAULT 0 NOT NULL,
    waiting bigint DEFAULT 0 NOT NULL,
    private integer DEFAULT 0 NOT NULL,
    complete bigint DEFAULT 0 NOT NULL,
    routed integer DEFAULT 0 NOT NULL,
    swept double precision DEFAULT 0 NOT NULL
);
ALTER TABLE datasets ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME datasets_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE hosts (
    name text NOT NULL,
    rest_until double precision DEFAULT 0 NOT NULL,
    pace text NOT NULL
);
CREATE TABLE items (
    id bigint NOT NULL,
    dataset bigint NOT NULL,
    page text NOT NULL,
    key text NOT NULL,
    url bigint NOT NULL,
    run bigint NOT NULL,
    version integer NOT NULL,
    missing integer DEFAULT 0 NOT NULL,
    data text NOT NULL,
    held text
);
ALTER TABLE items ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME items_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE lanes (
    host text NOT NULL,
    run bigint NOT NULL,
    wake double precision
);
CREATE TABLE newcomers (
    id bigint NOT NULL,
    dataset bigint NOT NULL,
    run bigint NOT NULL,
    url bigint NOT NULL,
    page text NOT NULL,
    key text NOT NULL,
    version integer NOT NULL,
    data text NOT NULL
);
ALTER TABLE newcomers ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME newcomers_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE outputs (
    dataset bigint NOT NULL,
    id text NOT NULL,
    label text NOT NULL,
    active integer DEFAULT 1 NOT NULL,
    copied bigint DEFAULT 0 NOT NULL,
    copy_end bigint NOT NULL,
    seq bigint NOT NULL,
    run bigint,
    alarmed double precision,
    due double precision DEFAULT 0 NOT NULL,
    token text,
    machine text,
    pid bigint,
    delivered bigint DEFAULT 0 NOT NULL,
    sent double precision,
    failures integer DEFAULT 0 NOT NULL,
    error text
);
CREATE TABLE queue (
    url bigint NOT NULL,
    run bigint NOT NULL,
    host text NOT NULL,
    priority integer NOT NULL,
    version integer NOT NULL,
    due double precision DEFAULT 0 NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    expiries integer DEFAULT 0 NOT NULL,
    reason text,
    token text,
    worker text,
    started integer DEFAULT 0 NOT NULL,
    CONSTRAINT queue_check CHECK ((((token IS NULL) = (worker IS NULL)) AND ((token IS NULL) OR (due > (0)::double precision))))
);
CREATE TABLE runs (
    id bigint NOT NULL,
    dataset bigint NOT NULL,
    state text NOT NULL,
    reason text,
    partial integer NOT NULL,
    idle integer DEFAULT 0 NOT NULL,
    started double precision NOT NULL,
    ended double precision,
    served double precision DEFAULT 0 NOT NULL,
    holder text,
    delay double precision DEFAULT 0 NOT NULL,
    concurrency integer DEFAULT 1 NOT NULL,
    book text NOT NULL,
    CONSTRAINT runs_check CHECK (((ended IS NULL) = (state = ANY (ARRAY['running'::text, 'paused'::text])))),
    CONSTRAINT runs_state_check CHECK ((state = ANY (ARRAY['running'::text, 'paused'::text, 'stopped'::text, 'finished'::text, 'failed'::text])))
);
ALTER TABLE runs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE schedules (
    task text NOT NULL,
    version integer NOT NULL,
    schedule text,
    timezone text,
    due double precision,
    error text
);
CREATE TABLE servers (
    id text NOT NULL,
    seen double precision NOT NULL
);
CREATE TABLE snapshots (
    url bigint NOT NULL,
    dataset bigint NOT NULL,
    page text NOT NULL,
    failed integer NOT NULL,
    run bigint NOT NULL,
    fetched double precision NOT NULL,
    final_url text NOT NULL,
    content_type text NOT NULL,
    encoding text,
    body bytea NOT NULL,
    links bytea
);
CREATE TABLE tasks (
    id text NOT NULL,
    version integer NOT NULL,
    imported text,
    folder text,
    error text
);
CREATE TABLE ticks (
    run bigint NOT NULL,
    at bigint NOT NULL,
    pages integer NOT NULL,
    items integer NOT NULL,
    errors integer NOT NULL
);
CREATE TABLE unloaded (
    task text NOT NULL,
    folder text NOT NULL,
    error text NOT NULL
);
CREATE TABLE urls (
    id bigint NOT NULL,
    dataset bigint NOT NULL,
    key text NOT NULL,
    url text NOT NULL,
    page text NOT NULL,
    host text NOT NULL,
    carry text,
    extra text,
    priority integer NOT NULL,
    depth integer NOT NULL,
    parent bigint,
    run bigint,
    added integer DEFAULT 0 NOT NULL,
    removed integer DEFAULT 0 NOT NULL,
    state text DEFAULT 'pending'::text NOT NULL,
    reason text,
    attempts integer DEFAULT 0 NOT NULL,
    expiries integer DEFAULT 0 NOT NULL,
    gone integer DEFAULT 0 NOT NULL,
    again double precision,
    kept bigint DEFAULT 0 NOT NULL,
    fetched double precision,
    signature text,
    etag text,
    last_modified text,
    digest text,
    echoes integer DEFAULT 0 NOT NULL,
    watched text,
    links bytea
);
ALTER TABLE urls ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME urls_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE versions (
    task text NOT NULL,
    number integer NOT NULL,
    main text NOT NULL,
    files text NOT NULL,
    digest text NOT NULL,
    origin text NOT NULL,
    created double precision NOT NULL
);
CREATE TABLE workers (
    id text NOT NULL,
    machine text NOT NULL,
    pid bigint NOT NULL,
    started double precision NOT NULL,
    seen double precision NOT NULL,
    pages bigint DEFAULT 0 NOT NULL
);
INSERT INTO added_hosts VALUES (2, 'shop.test');
INSERT INTO baselines VALUES (1, 'list', 'next', '', '0742782c17caa6f7ed01726f5f10b3e1', '[1,0,0]', '[0,0,0]', NULL);
INSERT INTO baselines VALUES (1, 'list', 'links', 'product', '2ccdc1e43b9e387c5fbd3aae0f9c34ea', '[1,1,2]', '[0,0,0]', NULL);
INSERT INTO baselines VALUES (1, 'product', 'items', '', 'a684d99fcdbd112a4b3737131362f3b4', '[2,2,2]', '[0,0,0]', NULL);
INSERT INTO baselines VALUES (1, 'product', 'links', 'product', '38675bef8321fd0d3410603107041f42', '[2,2,6]', '[0,0,0]', NULL);
INSERT INTO baselines VALUES (1, 'product', 'field', 'shelf', '7c57bacd66234a4b40acac258c7d550a', '[2,2,2]', '[0,0,0]', NULL);
INSERT INTO baselines VALUES (1, 'product', 'field', 'sku', 'c74fa5e664a722e7d74ea31ce10704cf', '[2,2,2]', '[0,0,0]', NULL);
INSERT INTO baselines VALUES (1, 'product', 'field', 'price', '14f0e59f663b3fbe9da7e8a0c40a0af8', '[2,2,2]', '[0,0,0]', NULL);
INSERT INTO baselines VALUES (3, 'front', 'links', 'story', '8ab8298be80ed2cb1d3928e62ff895a7', '[1,1,4]', '[0,0,0]', NULL);
INSERT INTO baselines VALUES (3, 'story', 'items', '', 'a684d99fcdbd112a4b3737131362f3b4', '[4,4,4]', '[0,0,0]', NULL);
INSERT INTO baselines VALUES (3, 'story', 'field', 'title', '58fbc5a55a225f9ae9db9b5c7e8c48c0', '[4,4,4]', '[0,0,0]', NULL);
INSERT INTO baselines VALUES (3, 'story', 'field', 'author', '165b0c26be8608d5dd1d68841ba40f17', '[4,4,4]', '[4.0,0.0,0.0]', 4);
INSERT INTO baselines VALUES (2, 'list', 'next', '', '0742782c17caa6f7ed01726f5f10b3e1', '[2.0,1.0,1.0]', '[0,0,0]', NULL);
INSERT INTO baselines VALUES (2, 'list', 'links', 'product', '2ccdc1e43b9e387c5fbd3aae0f9c34ea', '[2.0,2.0,12.0]', '[0,0,0]', NULL);
INSERT INTO baselines VALUES (2, 'product', 'items', '', 'a684d99fcdbd112a4b3737131362f3b4', '[12.5,12.5,12.5]', '[0,0,0]', NULL);
INSERT INTO baselines VALUES (2, 'product', 'links', 'product', '38675bef8321fd0d3410603107041f42', '[12.5,12.5,37.5]', '[0,0,0]', NULL);
INSERT INTO baselines VALUES (2, 'product', 'field', 'shelf', '7c57bacd66234a4b40acac258c7d550a', '[12.5,12.0,12.0]', '[0,0,0]', NULL);
INSERT INTO baselines VALUES (2, 'product', 'field', 'sku', 'c74fa5e664a722e7d74ea31ce10704cf', '[12.5,12.5,12.5]', '[0,0,0]', NULL);
INSERT INTO baselines VALUES (2, 'product', 'field', 'price', '14f0e59f663b3fbe9da7e8a0c40a0af8', '[12.5,12.5,12.5]', '[0,0,0]', NULL);
INSERT INTO baselines VALUES (2, 'product', 'field', 'name', '58fbc5a55a225f9ae9db9b5c7e8c48c0', '[13,13,13]', '[0,0,0]', NULL);
INSERT INTO changes VALUES (1, 1, 1, 'added', 1, 'product', '["P00"]', 1, '{"shelf":"A","sku":"P00","price":0.5,"_url":"http://shop.test/outlet/product/0","_page":"product"}', NULL);
INSERT INTO changes VALUES (1, 2, 1, 'added', 2, 'product', '["P01"]', 1, '{"shelf":"B","sku":"P01","price":2.5,"_url":"http://shop.test/outlet/product/1","_page":"product"}', NULL);
INSERT INTO changes VALUES (2, 1, 2, 'added', 3, 'product', '["P01"]', 1, '{"shelf":"B","sku":"P01","price":2.5,"_url":"http://shop.test/main/product/1","_page":"product"}', NULL);
INSERT INTO changes VALUES (2, 2, 2, 'added', 4, 'product', '["P02"]', 1, '{"shelf":"A","sku":"P02","price":2.5,"_url":"http://shop.test/main/product/2","_page":"product"}', NULL);
INSERT INTO changes VALUES (2, 3, 2, 'added', 5, 'product', '["P03"]', 1, '{"shelf":"B","sku":"P03","price":4.5,"_url":"http://shop.test/main/product/3","_page":"product"}', NULL);
INSERT INTO changes VALUES (2, 4, 2, 'added', 6, 'product', '["P04"]', 1, '{"shelf":"A","sku":"P04","price":4.5,"_url":"http://shop.test/main/product/4","_page":"product"}', NULL);
INSERT INTO changes VALUES (2, 5, 2, 'added', 7, 'product', '["P05"]', 1, '{"shelf":"B","sku":"P05","price":6.5,"_url":"http://shop.test/main/product/5","_page":"product"}', NULL);
INSERT INTO changes VALUES (2, 6, 2, 'added', 8, 'product', '["P06"]', 1, '{"shelf":"A","sku":"P06","price":6.5,"_url":"http://shop.test/main/product/6","_page":"product"}', NULL);
INSERT INTO changes VALUES (2, 7, 2, 'added', 9, 'product', '["P07"]', 1, '{"shelf":"B","sku":"P07","price":8.5,"_url":"http://shop.test/main/product/7","_page":"product"}', NULL);
INSERT INTO changes VALUES (2, 8, 2, 'added', 10, 'product', '["P08"]', 1, '{"shelf":"A","sku":"P08","price":8.5,"_url":"http://shop.test/main/product/8","_page":"product"}', NULL);
INSERT INTO changes VALUES (2, 9, 2, 'added', 11, 'product', '["P09"]', 1, '{"shelf":"B","sku":"P09","price":10.5,"_url":"http://shop.test/main/product/9","_page":"product"}', NULL);
INSERT INTO changes VALUES (2, 10, 2, 'added', 12, 'product', '["P10"]', 1, '{"shelf":"A","sku":"P10","price":10.5,"_url":"http://shop.test/main/product/10","_page":"product"}', NULL);
INSERT INTO changes VALUES (2, 11, 2, 'added', 13, 'product', '["P11"]', 1, '{"shelf":"B","sku":"P11","price":12.5,"_url":"http://shop.test/main/product/11","_page":"product"}', NULL);
INSERT INTO changes VALUES (2, 12, 2, 'added', 14, 'product', '["P12"]', 1, '{"shelf":"A","sku":"P12","price":12.5,"_url":"http://shop.test/main/product/12","_page":"product"}', NULL);
INSERT INTO changes VALUES (3, 1, 3, 'added', 15, 'story', 'dfd6a04c9fe5cfc02217644930ef5aae', 1, '{"title":"Story 0","author":"Writer 0","_url":"http://news.test/story/0","_page":"story"}', NULL);
INSERT INTO changes VALUES (3, 2, 3, 'added', 16, 'story', '8ae8c14a16934f775df22ba6a2bf6d7d', 1, '{"title":"Story 1","author":"Writer 1","_url":"http://news.test/story/1","_page":"story"}', NULL);
INSERT INTO changes VALUES (3, 3, 3, 'added', 17, 'story', '5e3546488632c582f2410eda1e61e09e', 1, '{"title":"Story 2","author":"Writer 2","_url":"http://news.test/story/2","_page":"story"}', NULL);
INSERT INTO changes VALUES (3, 4, 3, 'added', 18, 'story', '0b971c6922f350ec7a121d042580320a', 1, '{"title":"Story 3","author":"Writer 3","_url":"http://news.test/story/3","_page":"story"}', NULL);
INSERT INTO changes VALUES (2, 13, 5, 'changed', 4, 'product', '["P02"]', 2, '{"shelf":"A","sku":"P02","price":2.5,"name":"Baker''s 绿茶 2","_url":"http://shop.test/main/product/2","_page":"product"}', '{"shelf":"A","sku":"P02","price":2.5,"_url":"http://shop.test/main/product/2","_page":"product"}');
INSERT INTO changes VALUES (2, 14, 5, 'changed', 5, 'product', '["P03"]', 2, '{"shelf":"B","sku":"P03","price":5.5,"name":"Baker''s 绿茶 3","_url":"http://shop.test/main/product/3","_page":"product"}', '{"shelf":"B","sku":"P03","price":4.5,"_url":"http://shop.test/main/product/3","_page":"product"}');
INSERT INTO changes VALUES (2, 15, 5, 'changed', 6, 'product', '["P04"]', 2, '{"shelf":"A","sku":"P04","price":4.5,"name":"Baker''s 绿茶 4","_url":"http://shop.test/main/product/4","_page":"product"}', '{"shelf":"A","sku":"P04","price":4.5,"_url":"http://shop.test/main/product/4","_page":"product"}');
INSERT INTO changes VALUES (2, 16, 5, 'added', 19, 'product', '["P98"]', 2, '{"sku":"P98","price":98.5,"name":"Baker''s 绿茶 98","_url":"http://shop.test/main/product/98","_page":"product"}', NULL);
INSERT INTO changes VALUES (2, 17, 5, 'changed', 7, 'product', '["P05"]', 2, '{"shelf":"B","sku":"P05","price":7.5,"name":"Baker''s 绿茶 5","_url":"http://shop.test/main/product/5","_page":"product"}', '{"shelf":"B","sku":"P05","price":6.5,"_url":"http://shop.test/main/product/5","_page":"product"}');
INSERT INTO changes VALUES (2, 18, 5, 'changed', 8, 'product', '["P06"]', 2, '{"shelf":"A","sku":"P06","price":6.5,"name":"Baker''s 绿茶 6","_url":"http://shop.test/main/product/6","_page":"product"}', '{"shelf":"A","sku":"P06","price":6.5,"_url":"http://shop.test/main/product/6","_page":"product"}');
INSERT INTO changes VALUES (2, 19, 5, 'changed', 9, 'product', '["P07"]', 2, '{"shelf":"B","sku":"P07","price":9.5,"name":"Baker''s 绿茶 7","_url":"http://shop.test/main/product/7","_page":"product"}', '{"shelf":"B","sku":"P07","price":8.5,"_url":"http://shop.test/main/product/7","_page":"product"}');
INSERT INTO changes VALUES (2, 20, 5, 'changed', 10, 'product', '["P08"]', 2, '{"shelf":"A","sku":"P08","price":8.5,"name":"Baker''s 绿茶 8","_url":"http://shop.test/main/product/8","_page":"product"}', '{"shelf":"A","sku":"P08","price":8.5,"_url":"http://shop.test/main/product/8","_page":"product"}');
INSERT INTO changes VALUES (2, 21, 5, 'changed', 11, 'product', '["P09"]', 2, '{"shelf":"B","sku":"P09","price":11.5,"name":"Baker''s 绿茶 9","_url":"http://shop.test/main/product/9","_page":"product"}', '{"shelf":"B","sku":"P09","price":10.5,"_url":"http://shop.test/main/product/9","_page":"product"}');
INSERT INTO changes VALUES (2, 22, 5, 'changed', 12, 'product', '["P10"]', 2, '{"shelf":"A","sku":"P10","price":10.5,"name":"Baker''s 绿茶 10","_url":"http://shop.test/main/product/10","_page":"product"}', '{"shelf":"A","sku":"P10","price":10.5,"_url":"http://shop.test/main/product/10","_page":"product"}');
INSERT INTO changes VALUES (2, 23, 5, 'changed', 13, 'product', '["P11"]', 2, '{"shelf":"B","sku":"P11","price":13.5,"name":"Baker''s 绿茶 11","_url":"http://shop.test/main/product/11","_page":"product"}', '{"shelf":"B","sku":"P11","price":12.5,"_url":"http://shop.test/main/product/11","_page":"product"}');
INSERT INTO changes VALUES (2, 24, 5, 'changed', 14, 'product', '["P12"]', 2, '{"shelf":"A","sku":"P12","price":12.5,"name":"Baker''s 绿茶 12","_url":"http://shop.test/main/product/12","_page":"product"}', '{"shelf":"A","sku":"P12","price":12.5,"_url":"http://shop.test/main/product/12","_page":"product"}');
INSERT INTO changes VALUES (2, 25, 5, 'added', 20, 'product', '["P13"]', 2, '{"shelf":"B","sku":"P13","price":15.5,"name":"Baker''s 绿茶 13","_url":"http://shop.test/main/product/13","_page":"product"}', NULL);
INSERT INTO changes VALUES (2, 26, 5, 'removed', 3, 'product', '["P01"]', 1, '{"shelf":"B","sku":"P01","price":2.5,"_url":"http://shop.test/main/product/1","_page":"product"}', '{"shelf":"B","sku":"P01","price":2.5,"_url":"http://shop.test/main/product/1","_page":"product"}');
INSERT INTO changes VALUES (2, 27, 6, 'changed', 5, 'product', '["P03"]', 2, '{"shelf":"B","sku":"P03","price":6.5,"name":"Baker''s 绿茶 3","_url":"http://shop.test/main/product/3","_page":"product"}', '{"shelf":"B","sku":"P03","price":5.5,"name":"Baker''s 绿茶 3","_url":"http://shop.test/main/product/3","_page":"product"}');
INSERT INTO changes VALUES (2, 28, 6, 'changed', 7, 'product', '["P05"]', 2, '{"shelf":"B","sku":"P05","price":8.5,"name":"Baker''s 绿茶 5","_url":"http://shop.test/main/product/5","_page":"product"}', '{"shelf":"B","sku":"P05","price":7.5,"name":"Baker''s 绿茶 5","_url":"http://shop.test/main/product/5","_page":"product"}');
INSERT INTO crawlerhub_schema VALUES (1);
INSERT INTO datasets OVERRIDING SYSTEM VALUE VALUES (1, 'shop', '{"branch":"outlet"}', 1600000001.21875, 2, 2, 0, 0, 1, 1, 0);
INSERT INTO datasets OVERRIDING SYSTEM VALUE VALUES (3, 'news', '{}', 1600000005.71875, 4, 4, 0, 0, 3, 1, 0);
INSERT INTO datasets OVERRIDING SYSTEM VALUE VALUES (2, 'shop', '{}', 1600000013.09375, 13, 28, 0, 0, 5, 2, 0);
INSERT INTO hosts VALUES ('shop.test:80', 0, '{"next_start":1600000011.9375,"active":1600000011.90625,"holder":"worker.test-9312-b9091b","crawl_delay":0.0,"slowdown":0.0,"slowed":1600000011.90625,"claims":{"worker.test-9312-b9091b":{"since":1600000011.8125,"asked":1600000011.9375,"seated":1600000011.8125,"slots":1,"concurrency":1}}}');
INSERT INTO hosts VALUES ('news.test:80', 0, '{"next_start":1600000005.78125,"active":1600000005.8125,"holder":"worker.test-9292-6e51ff","crawl_delay":0.0,"slowdown":0.0,"slowed":1600000005.8125,"claims":{"worker.test-9292-6e51ff":{"since":1600000005.75,"asked":1600000005.78125,"seated":1600000005.75,"slots":1,"concurrency":1}}}');
INSERT INTO items OVERRIDING SYSTEM VALUE VALUES (1, 1, 'product', '["P00"]', 2, 1, 1, 0, '{"shelf":"A","sku":"P00","price":0.5,"_url":"http://shop.test/outlet/product/0","_page":"product"}', NULL);
INSERT INTO items OVERRIDING SYSTEM VALUE VALUES (2, 1, 'product', '["P01"]', 3, 1, 1, 0, '{"shelf":"B","sku":"P01","price":2.5,"_url":"http://shop.test/outlet/product/1","_page":"product"}', NULL);
INSERT INTO items OVERRIDING SYSTEM VALUE VALUES (8, 2, 'product', '["P06"]', 12, 5, 2, 0, '{"shelf":"A","sku":"P06","price":6.5,"name":"Baker''s 绿茶 6","_url":"http://shop.test/main/product/6","_page":"product"}', NULL);
INSERT INTO items OVERRIDING SYSTEM VALUE VALUES (9, 2, 'product', '["P07"]', 13, 5, 2, 0, '{"shelf":"B","sku":"P07","price":9.5,"name":"Baker''s 绿茶 7","_url":"http://shop.test/main/product/7","_page":"product"}', NULL);
INSERT INTO items OVERRIDING SYSTEM VALUE VALUES (10, 2, 'product', '["P08"]', 14, 5, 2, 0, '{"shelf":"A","sku":"P08","price":8.5,"name":"Baker''s 绿茶 8","_url":"http://shop.test/main/product/8","_page":"product"}', NULL);
INSERT INTO items OVERRIDING SYSTEM VALUE VALUES (15, 3, 'story', 'dfd6a04c9fe5cfc02217644930ef5aae', 21, 4, 1, 0, '{"title":"Story 0","author":"Writer 0","_url":"http://news.test/story/0","_page":"story"}', '[21,4,1,{"title":"Story 0","author":null,"_url":"http://news.test/story/0","_page":"story"}]');
INSERT INTO items OVERRIDING SYSTEM VALUE VALUES (16, 3, 'story', '8ae8c14a16934f775df22ba6a2bf6d7d', 22, 4, 1, 0, '{"title":"Story 1","author":"Writer 1","_url":"http://news.test/story/1","_page":"story"}', '[22,4,1,{"title":"Story 1","author":null,"_url":"http://news.test/story/1","_page":"story"}]');
INSERT INTO items OVERRIDING SYSTEM VALUE VALUES (17, 3, 'story', '5e3546488632c582f2410eda1e61e09e', 23, 4, 1, 0, '{"title":"Story 2","author":"Writer 2","_url":"http://news.test/story/2","_page":"story"}', '[23,4,1,{"title":"Story 2","author":null,"_url":"http://news.test/story/2","_page":"story"}]');
INSERT INTO items OVERRIDING SYSTEM VALUE VALUES (18, 3, 'story', '0b971c6922f350ec7a121d042580320a', 24, 4, 1, 0, '{"title":"Story 3","author":"Writer 3","_url":"http://news.test/story/3","_page":"story"}', '[24,4,1,{"title":"Story 3","author":null,"_url":"http://news.test/story/3","_page":"story"}]');
INSERT INTO items OVERRIDING SYSTEM VALUE VALUES (11, 2, 'product', '["P09"]', 15, 5, 2, 0, '{"shelf":"B","sku":"P09","price":11.5,"name":"Baker''s 绿茶 9","_url":"http://shop.test/main/product/9","_page":"product"}', NULL);
INSERT INTO items OVERRIDING SYSTEM VALUE VALUES (4, 2, 'product', '["P02"]', 8, 5, 2, 0, '{"shelf":"A","sku":"P02","price":2.5,"name":"Baker''s 绿茶 2","_url":"http://shop.test/main/product/2","_page":"product"}', NULL);
INSERT INTO items OVERRIDING SYSTEM VALUE VALUES (6, 2, 'product', '["P04"]', 10, 6, 2, 0, '{"shelf":"A","sku":"P04","price":4.5,"name":"Baker''s 绿茶 4","_url":"http://shop.test/main/product/4","_page":"product"}', NULL);
INSERT INTO items OVERRIDING SYSTEM VALUE VALUES (7, 2, 'product', '["P05"]', 11, 6, 2, 0, '{"shelf":"B","sku":"P05","price":8.5,"name":"Baker''s 绿茶 5","_url":"http://shop.test/main/product/5","_page":"product"}', NULL);
INSERT INTO items OVERRIDING SYSTEM VALUE VALUES (19, 2, 'product', '["P98"]', 25, 6, 2, 0, '{"sku":"P98","price":98.5,"name":"Baker''s 绿茶 98","_url":"http://shop.test/main/product/98","_page":"product"}', NULL);
INSERT INTO items OVERRIDING SYSTEM VALUE VALUES (5, 2, 'product', '["P03"]', 9, 6, 2, 0, '{"shelf":"B","sku":"P03","price":6.5,"name":"Baker''s 绿茶 3","_url":"http://shop.test/main/product/3","_page":"product"}', NULL);
INSERT INTO items OVERRIDING SYSTEM VALUE VALUES (12, 2, 'product', '["P10"]', 16, 5, 2, 0, '{"shelf":"A","sku":"P10","price":10.5,"name":"Baker''s 绿茶 10","_url":"http://shop.test/main/product/10","_page":"product"}', NULL);
INSERT INTO items OVERRIDING SYSTEM VALUE VALUES (13, 2, 'product', '["P11"]', 17, 5, 2, 0, '{"shelf":"B","sku":"P11","price":13.5,"name":"Baker''s 绿茶 11","_url":"http://shop.test/main/product/11","_page":"product"}', NULL);
INSERT INTO items OVERRIDING SYSTEM VALUE VALUES (14, 2, 'product', '["P12"]', 18, 5, 2, 0, '{"shelf":"A","sku":"P12","price":12.5,"name":"Baker''s 绿茶 12","_url":"http://shop.test/main/product/12","_page":"product"}', NULL);
INSERT INTO items OVERRIDING SYSTEM VALUE VALUES (20, 2, 'product', '["P13"]', 27, 5, 2, 0, '{"shelf":"B","sku":"P13","price":15.5,"name":"Baker''s 绿茶 13","_url":"http://shop.test/main/product/13","_page":"product"}', NULL);
INSERT INTO lanes VALUES ('shop.test:80', 6, 1600000013.09375);
INSERT INTO outputs VALUES (1, '297bc1258b6881f2fcd00af6de6d147b', 'webhook http://hook.test', 1, 0, 0, 2, NULL, NULL, 0, NULL, 'worker.test/4026531836', 9267, 2, 1600000001.53125, 0, NULL);
INSERT INTO outputs VALUES (2, '297bc1258b6881f2fcd00af6de6d147b', 'webhook http://hook.test', 1, 0, 0, 12, NULL, NULL, 1600000009.6875, NULL, 'worker.test/4026531836', 9300, 12, 1600000003.46875, 1, 'it answered HTTP 503');
INSERT INTO queue VALUES (12, 6, 'shop.test:80', 0, 2, 1600000041.875, 0, 0, NULL, '82840aeeced4', 'worker.test-9312-b9091b', 0);
INSERT INTO queue VALUES (13, 6, 'shop.test:80', 0, 2, 1600000041.875, 0, 0, NULL, '82840aeeced4', 'worker.test-9312-b9091b', 0);
INSERT INTO queue VALUES (14, 6, 'shop.test:80', 0, 2, 1600000041.875, 0, 0, NULL, '82840aeeced4', 'worker.test-9312-b9091b', 0);
INSERT INTO queue VALUES (15, 6, 'shop.test:80', 0, 2, 1600000041.875, 0, 0, NULL, '82840aeeced4', 'worker.test-9312-b9091b', 0);
INSERT INTO queue VALUES (16, 6, 'shop.test:80', 0, 2, 1600000041.875, 0, 0, NULL, '82840aeeced4', 'worker.test-9312-b9091b', 0);
INSERT INTO queue VALUES (17, 6, 'shop.test:80', 0, 2, 1600000041.9375, 0, 0, NULL, '5e2e11581c1d', 'worker.test-9312-b9091b', 0);
INSERT INTO queue VALUES (18, 6, 'shop.test:80', 0, 2, 1600000041.9375, 0, 0, NULL, '5e2e11581c1d', 'worker.test-9312-b9091b', 0);
INSERT INTO queue VALUES (27, 6, 'shop.test:80', 0, 2, 1600000041.9375, 0, 0, NULL, '5e2e11581c1d', 'worker.test-9312-b9091b', 0);
INSERT INTO queue VALUES (28, 6, 'shop.test:80', 0, 2, 1600000041.9375, 0, 0, NULL, '5e2e11581c1d', 'worker.test-9312-b9091b', 0);
INSERT INTO queue VALUES (29, 6, 'shop.test:80', 0, 2, 1600000041.9375, 0, 0, NULL, '5e2e11581c1d', 'worker.test-9312-b9091b', 0);
INSERT INTO queue VALUES (30, 6, 'shop.test:80', 0, 2, 0, 0, 0, NULL, NULL, NULL, 0);
INSERT INTO runs OVERRIDING SYSTEM VALUE VALUES (3, 3, 'finished', NULL, 0, 0, 1600000004.5625, 1600000004.65625, 1600000004.625, NULL, 0, 1, '{"urls":{"pending":0,"done":5,"failed":0,"skipped":0},"fetched":5,"quiet":0,"eventful":true,"sampled":{},"gauges":{"front":{"links story":[1,4],"read":[1,1]},"story":{"read":[4,4],"items":[4,4]}},"stats":{"types":{"front":{"pages":1,"items":0,"links":4,"filled":{}},"story":{"pages":4,"items":4,"links":0,"filled":{"title":4,"author":4}}},"failed":{},"skipped":{},"outside":{},"notes":{},"samples":{},"changes":{"added":4},"unchanged":0}}');
INSERT INTO runs OVERRIDING SYSTEM VALUE VALUES (1, 1, 'finished', NULL, 0, 0, 1600000001.25, 1600000001.4375, 1600000001.4375, NULL, 0, 1, '{"urls":{"pending":0,"done":3,"failed":1,"skipped":0},"fetched":4,"quiet":0,"eventful":true,"sampled":{},"gauges":{"list":{"links product":[1,2],"read":[1,1]},"product":{"links product":[2,6],"read":[2,2],"items":[2,2]}},"stats":{"types":{"list":{"pages":1,"items":0,"links":2,"filled":{}},"product":{"pages":2,"items":2,"links":6,"filled":{"shelf":2,"sku":2,"price":2}}},"failed":{"HTTP 404":1},"skipped":{},"outside":{"matches scope.deny":1},"notes":{},"samples":{"matches scope.deny":["http://shop.test/basket"],"HTTP 404":["http://shop.test/outlet/gone/0"]},"changes":{"added":2},"unchanged":0}}');
INSERT INTO runs OVERRIDING SYSTEM VALUE VALUES (5, 2, 'finished', NULL, 0, 0, 1600000008.375, 1600000008.59375, 1600000008.5625, NULL, 0, 1, '{"urls":{"pending":0,"done":15,"failed":1,"skipped":0},"fetched":16,"quiet":0,"eventful":true,"sampled":{"list again":2,"product again":11},"gauges":{"list":{"links product":[2,12],"next":[1,1],"read":[2,2]},"product":{"links product":[13,39],"read":[13,13],"items":[13,13]}},"stats":{"types":{"list":{"pages":2,"items":0,"links":13,"filled":{}},"product":{"pages":13,"items":13,"links":39,"filled":{"sku":13,"price":13,"name":13,"shelf":12}}},"failed":{"HTTP 404":1},"skipped":{},"outside":{"matches scope.deny":1},"notes":{},"samples":{"matches scope.deny":["http://shop.test/basket"],"HTTP 404":["http://shop.test/main/gone/2"]},"changes":{"changed":11,"added":2,"removed":1},"unchanged":0}}');
INSERT INTO runs OVERRIDING SYSTEM VALUE VALUES (6, 2, 'running', NULL, 0, 0, 1600000011.78125, NULL, 1600000011.9375, NULL, 0, 1, '{"urls":{"pending":11,"done":6,"failed":0,"skipped":0},"fetched":6,"quiet":0,"eventful":true,"sampled":{"list again":2,"product again":4},"gauges":{"list":{"links product":[2,12],"next":[1,1],"read":[2,2]},"product":{"links product":[4,12],"read":[4,4],"items":[4,4]}},"stats":{"types":{"list":{"pages":2,"items":0,"links":13,"filled":{}},"product":{"pages":4,"items":4,"links":12,"filled":{"sku":4,"price":4,"name":4,"shelf":3}}},"failed":{},"skipped":{},"outside":{"matches scope.deny":1},"notes":{},"samples":{"matches scope.deny":["http://shop.test/basket"]},"changes":{"changed":2},"unchanged":0}}');
INSERT INTO runs OVERRIDING SYSTEM VALUE VALUES (4, 3, 'finished', NULL, 0, 0, 1600000005.71875, 1600000005.8125, 1600000005.78125, NULL, 0, 1, '{"urls":{"pending":0,"done":5,"failed":0,"skipped":0},"fetched":5,"quiet":0,"eventful":true,"sampled":{"front again":1,"story again":4},"gauges":{"front":{"links story":[1,4],"read":[1,1]},"story":{"read":[4,4],"items":[4,4]}},"stats":{"types":{"front":{"pages":1,"items":0,"links":4,"filled":{}},"story":{"pages":4,"items":4,"links":0,"filled":{"title":4,"author":0}}},"failed":{},"skipped":{},"outside":{},"notes":{},"samples":{},"changes":{},"unchanged":0}}');
INSERT INTO runs OVERRIDING SYSTEM VALUE VALUES (2, 2, 'finished', NULL, 0, 0, 1600000002.90625, 1600000003.25, 1600000003.21875, NULL, 0, 1, '{"urls":{"pending":0,"done":14,"failed":1,"skipped":0},"fetched":15,"quiet":0,"eventful":true,"sampled":{},"gauges":{"list":{"links product":[2,12],"next":[1,1],"read":[2,2]},"product":{"links product":[12,36],"read":[12,12],"items":[12,12]}},"stats":{"types":{"list":{"pages":2,"items":0,"links":13,"filled":{}},"product":{"pages":12,"items":12,"links":36,"filled":{"shelf":12,"sku":12,"price":12}}},"failed":{"HTTP 404":1},"skipped":{},"outside":{"matches scope.deny":1},"notes":{},"samples":{"matches scope.deny":["http://shop.test/basket"],"HTTP 404":["http://shop.test/main/gone/1"]},"changes":{"added":12},"unchanged":0}}');
INSERT INTO snapshots VALUES (1, 1, 'list', 0, 1, 1600000001.34375, 'http://shop.test/outlet/list?page=1', 'text/html; charset=utf-8', NULL, '\x7801b329cdb1b3c9c9b4b34954c8284a4db3552a28ca4f294d2ed13750b2f3cd2f4ab5d14fb4b3c95448ce492c2eb6552ace48cd4953b273b4d107ead00769c3a6d5108f562784567da0d5004f0c28bc', NULL);
INSERT INTO snapshots VALUES (2, 1, 'product', 0, 1, 1600000001.40625, 'http://shop.test/outlet/product/0', 'text/html; charset=utf-8', NULL, '\x7801b3c930b4734acc4e2d522f5678be7bff8b9e6d0a0636fa40419b0285e49cc4e2625ba5e2ec5225bb0003a07001926841516672aa929d819e29583c2fb1ccce265121a32835cd56c9c0beb42437be38bfb42839d5b6283527b1243545c92e3835d5463f11a14a3f29b1383bb50453424f4f3f3d3f2f55df0021a50f321f00c1083881', NULL);
INSERT INTO snapshots VALUES (3, 1, 'product', 0, 1, 1600000001.40625, 'http://shop.test/outlet/product/1', 'text/html; charset=utf-8', NULL, '\x7801b3c930b4734acc4e2d522f5678be7bff8b9e6d0a8636fa40419b0285e49cc4e2625ba5e2ec5225bb0003a07001926841516672aa929d919e29583c2fb1ccce265121a32835cd56c9c0beb42437be38bfb42839d5b6283527b1243545c92e3835d5463f11a14a3f29b1383bb50453424f4f3f3d3f2f55df0021a50f321f00c2fb3885', NULL);
INSERT INTO snapshots VALUES (7, 2, 'product', 0, 2, 1600000003.1875, 'http://shop.test/main/product/1', 'text/html; charset=utf-8', NULL, '\x7801b3c930b4734acc4e2d522f5678be7bff8b9e6d0a8636fa40419b0285e49cc4e2625ba5e2ec5225bb0003a07001926841516672aa929d919e29583c2fb1ccce265121a32835cd56c9d0beb42437be38bfb42839d5b6283527b1243545c92e3835d5463f11a14a3f29b1383bb50453424f4f3f3d3f2f55df1021a50f321f00c3623887', NULL);
INSERT INTO snapshots VALUES (20, 3, 'front', 0, 4, 1600000005.78125, 'http://news.test/', 'text/html; charset=utf-8', NULL, '\x7801b3c928c9cdb1b349ca4fa9b4b3c930b4f34b2d2fb6d107326c1215328a52d36c95f48b4bf28b2af50d94ec602c1bfd443b05747943b8bc21567923b8bc11567963b8bc31445e1fe2267db003016d2c34af', '\x78018b8e56ca282929b0d2d7cf4b2d2fd62b492d2ed12f2ec92faad43750d25102b39474f24a7372740c744a8a4a53c1ec581d9cba0cc9d26544962e633cba62011f1f4b97');
INSERT INTO snapshots VALUES (21, 3, 'story', 0, 4, 1600000005.8125, 'http://news.test/story/0', 'text/html; charset=utf-8', NULL, '\x7801b3c930b40b2ec92faa5430b0d107b26d0a149273128b8b6d95922a7332f35295ecc28b324b528b40d205760059d60ed1', NULL);
INSERT INTO snapshots VALUES (22, 3, 'story', 0, 4, 1600000005.8125, 'http://news.test/story/1', 'text/html; charset=utf-8', NULL, '\x7801b3c930b40b2ec92faa5430b4d107b26d0a149273128b8b6d95922a7332f35295ecc28b324b528b40d205760059ff0ed3', NULL);
INSERT INTO snapshots VALUES (23, 3, 'story', 0, 4, 1600000005.8125, 'http://news.test/story/2', 'text/html; charset=utf-8', NULL, '\x7801b3c930b40b2ec92faa5430b2d107b26d0a149273128b8b6d95922a7332f35295ecc28b324b528b40d20576005a280ed5', NULL);
INSERT INTO snapshots VALUES (24, 3, 'story', 0, 4, 1600000005.8125, 'http://news.test/story/3', 'text/html; charset=utf-8', NULL, '\x7801b3c930b40b2ec92faa5430b6d107b26d0a149273128b8b6d95922a7332f35295ecc28b324b528b40d20576005a510ed7', NULL);
INSERT INTO snapshots VALUES (8, 2, 'product', 0, 5, 1600000008.53125, 'http://shop.test/main/product/2', 'text/html; charset=utf-8', NULL, '\x7801b3c930b4734acc4e2d522f5678be7bff8b9e6d0a4636fa40419b0285e49cc4e2625ba5e2ec5225bb0003a07001926841516672aa929d919e29583c2fb1ccce265121a32835cd56c9c8beb42437be38bfb42839d5b6283527b1243545c92e3835d5463f11a14a3f29b1383bb50453424f4f3f3d3f2f55df0821a50f321f00c4e4388b', '\x78019d8ec10ac2301005ff65cf8b6baf0511bfa31489ed6ac43409d9b7a7e2bf0bd2a387e2799861868122507b118ba51ea00659c2334b6d65f609d29d1dcbd58ab7494f4d5380cec4b461e2952c6aba534f177af391d15c397b4a23ff48df82bd14fffbdfb547c92addbec8f801b2034d4c');
INSERT INTO snapshots VALUES (12, 2, 'product', 0, 5, 1600000008.5625, 'http://shop.test/main/product/6', 'text/html; charset=utf-8', NULL, '\x7801b3c930b4734acc4e2d522f5678be7bff8b9e6d0a6636fa40419b0285e49cc4e2625ba5e2ec5225bb0003a07001926841516672aa929d999e29583c2fb1ccce265121a32835cd56c9c8beb42437be38bfb42839d5b6283527b1243545c92e3835d5463f11a14a3f29b1383bb50453424f4f3f3d3f2f55df0821a50f321f00cb003897', '\x78019d8ec10ac2301005ff65cf8b6baf0511bfa31489ed6ac43409d9b7a7e2bf0bd2a387e2799861868122507b118ba51ea00659c2334b6d65f609d29d1dcbd58ab7494f4d5380cec4b461e2952c6aba534f177af391d15c397b4a23ff48df82bd14fffbdfb547c92addbec8f801b2034d4c');
INSERT INTO snapshots VALUES (13, 2, 'product', 0, 5, 1600000008.5625, 'http://shop.test/main/product/7', 'text/html; charset=utf-8', NULL, '\x7801b3c930b4734acc4e2d522f5678be7bff8b9e6d0ae636fa40419b0285e49cc4e2625ba5e2ec5225bb0003a07001926841516672aa929da59e29583c2fb1ccce265121a32835cd56c9c8beb42437be38bfb42839d5b6283527b1243545c92e3835d5463f11a14a3f29b1383bb50453424f4f3f3d3f2f55df0821a50f321f00cd5f389c', '\x78019d8ec10ac2301005ff65cf8b6baf0511fc8d5224b6ab11d32464df9e8aff2e488f1e8ae7618619068a40ed452c967a801a6409cf2cb595d9274877762c572bde263d354d013a13d3868957b2a8e94e3d5de8cd474673e5ec298dfc237d0bf652fcef7fd71e25ab74fb22e307b3004d4f');
INSERT INTO snapshots VALUES (14, 2, 'product', 0, 5, 1600000008.5625, 'http://shop.test/main/product/8', 'text/html; charset=utf-8', NULL, '\x7801b3c930b4734acc4e2d522f5678be7bff8b9e6d0a1636fa40419b0285e49cc4e2625ba5e2ec5225bb0003a07001926841516672aa929d859e29583c2fb1ccce265121a32835cd56c9c8beb42437be38bfb42839d5b6283527b1243545c92e3835d5463f11a14a3f29b1383bb50453424f4f3f3d3f2f55df0821a50f321f00ce0e389d', '\x78019d8ec10ac2301005ff65cf8b6baf0511bfa31489ed6ac43409d9b7a7e2bf0bd2a387e2799861868122507b118ba51ea00659c2334b6d65f609d29d1dcbd58ab7494f4d5380cec4b461e2952c6aba534f177af391d15c397b4a23ff48df82bd14fffbdfb547c92addbec8f801b2034d4c');
INSERT INTO snapshots VALUES (15, 2, 'product', 0, 5, 1600000008.5625, 'http://shop.test/main/product/9', 'text/html; charset=utf-8', NULL, '\x7801b3c930b4734acc4e2d522f5678be7bff8b9e6d0a9636fa40419b0285e49cc4e2625ba5e2ec5225bb0003a07001926841516672aa929da1a19e2958222fb1ccce265121a32835cd56c9c8beb42437be38bfb42839d5b6283527b1243545c92e3835d5463f11a14a3f29b1383bb50453424f4f3f3d3f2f55df0821a50f321f00f76538c9', '\x78019d8ec10ac2301005ff65cf8b6baf0511fc8d5224b6ab11d32464df9e8aff2e488f1e8ae7618619068a40ed452c967a801a6409cf2cb595d9274877762c572bde263d354d013a13d3868957b2a8e94e3d5de8cd474673e5ec298dfc237d0bf652fcef7fd71e25ab74fb22e307b3004d4f');
INSERT INTO snapshots VALUES (16, 2, 'product', 0, 5, 1600000008.5625, 'http://shop.test/main/product/10', 'text/html; charset=utf-8', NULL, '\x7801b3c930b4734acc4e2d522f5678be7bff8b9e6d0a860636fa40519b0285e49cc4e2625ba5e2ec5225bb00907001926841516672aa929da1819e2958222fb1ccce265121a32835cd56c9c8beb42437be38bfb42839d5b6283527b1243545c92e3835d5463f11a14a3f29b1383bb50453424f4f3f3d3f2f55df0821a50f321f00139038e8', '\x78019d8ec10ac2301005ff65cf8b6baf0511bfa31489ed6ac43409d9b7a7e2bf0bd2a387e2799861868122507b118ba51ea00659c2334b6d65f609d29d1dcbd58ab7494f4d5380cec4b461e2952c6aba534f177af391d15c397b4a23ff48df82bd14fffbdfb547c92addbec8f801b2034d4c');
INSERT INTO snapshots VALUES (17, 2, 'product', 0, 5, 1600000008.5625, 'http://shop.test/main/product/11', 'text/html; charset=utf-8', NULL, '\x7801b3c930b4734acc4e2d522f5678be7bff8b9e6d0a868636fa40519b0285e49cc4e2625ba5e2ec5225bb00907001926841516672aa929da1b19e2958222fb1ccce265121a32835cd56c9c8beb42437be38bfb42839d5b6283527b1243545c92e3835d5463f11a14a3f29b1383bb50453424f4f3f3d3f2f55df0821a50f321f0015f138ed', '\x78019d8ec10ac2301005ff65cf8b6baf0511fc8d5224b6ab11d32464df9e8aff2e488f1e8ae7618619068a40ed452c967a801a6409cf2cb595d9274877762c572bde263d354d013a13d3868957b2a8e94e3d5de8cd474673e5ec298dfc237d0bf652fcef7fd71e25ab74fb22e307b3004d4f');
INSERT INTO snapshots VALUES (18, 2, 'product', 0, 5, 1600000008.5625, 'http://shop.test/main/product/12', 'text/html; charset=utf-8', NULL, '\x7801b3c930b4734acc4e2d522f5678be7bff8b9e6d0a864636fa40519b0285e49cc4e2625ba5e2ec5225bb00907001926841516672aa929da1919e2958222fb1ccce265121a32835cd56c9c8beb42437be38bfb42839d5b6283527b1243545c92e3835d5463f11a14a3f29b1383bb50453424f4f3f3d3f2f55df0821a50f321f0016a238ee', '\x78019d8ec10ac2301005ff65cf8b6baf0511bfa31489ed6ac43409d9b7a7e2bf0bd2a387e2799861868122507b118ba51ea00659c2334b6d65f609d29d1dcbd58ab7494f4d5380cec4b461e2952c6aba534f177af391d15c397b4a23ff48df82bd14fffbdfb547c92addbec8f801b2034d4c');
INSERT INTO snapshots VALUES (27, 2, 'product', 0, 5, 1600000008.59375, 'http://shop.test/main/product/13', 'text/html; charset=utf-8', NULL, '\x7801b3c930b4734acc4e2d522f5678be7bff8b9e6d0a86c636fa40519b0285e49cc4e2625ba5e2ec5225bb00907001926841516672aa929da1a99e2958222fb1ccce265121a32835cd56c9c8beb42437be38bfb42839d5b6283527b1243545c92e3835d5463f11a14a3f29b1383bb50453424f4f3f3d3f2f55df0821a50f321f00190338f3', NULL);
INSERT INTO snapshots VALUES (5, 2, 'list', 0, 6, 1600000011.875, 'http://shop.test/main/list?page=1', 'text/html; charset=utf-8', NULL, '\x780185d24d0ac2301086e1ab94b9408cffc2648aeef50ea1a636106c4952e8f19b80820b99590fcfbc9b0fe740183ca16d86e87a03531c9f7397d50ee83e4687ca12faa60b3625036970a107baa12a4255f68fee197ae5e981a142f5c850a17a62a8503d3354a85e182a54f586b142566bc64add2d637fbaaaaeca7e57f3764b86cfbc824fb99deccb99f2ea510e75602bb80ccf16', '\x780195d2d10a823014c6f17739d7a36969da20a25e43bc58baa9b0e6705b37e1bb37a3cb0375ee7618fcf85f7c4d0363084e70eec7d9ed82f2813fe464b95be63e7681ef81c1f70dec057e544683802bac2c6361898ad9684ccb7e3907dcb9519d0277c83d25ee907b8eb843eea97087dc53e30eb9e7843be49e3cc32172509ee3d0df4566f2e1e2e4a0cedba6b70b3edb4d3bd6d27895d69d7e273b80483b57ca826840d63abb77ba92852efbbe90d032784a1315886df7ebdab66fea851ac5');
INSERT INTO snapshots VALUES (25, 2, 'product', 0, 6, 1600000011.90625, 'http://shop.test/main/product/98', 'text/html; charset=utf-8', NULL, '\x7801b3c930b4734acc4e2d522f5678be7bff8b9e6d0a961636fa40519b0285e49cc4e2625ba5e2ec5225bb00907001926841516672aa929da5859e2958222fb1ccce265121a32835cd56c9d8beb42437be38bfb42839d5b6283527b1243545c92e3835d5463f11a14a3f29b1383bb50453424f4f3f3d3f2f55df1821a50f321f002c9f391a', '\x7801958e410a80300c04ffd27330e251101f22225583156b5bdacdff05f12882b78165961906e380d4321717530529e0d3ee81538eab2ee0a6579c53899a17e9b2780b590d99673614d47baa0959e5e6915e1e675b0ec16fed0ed962106e3eddf10299244658');
INSERT INTO snapshots VALUES (6, 2, 'list', 0, 6, 1600000011.90625, 'http://shop.test/main/list?page=2', 'text/html; charset=utf-8', NULL, '\x7801b329cdb1b3c9c9b4b34954c8284a4db3552a28ca4f294d2ed1373456b2f3cd2f4ab5d14fb4b3c95448ce492c2eb6552ace48cd4953b273b2d1076ad107e9c3aad7048f5e47845e7da0e50091742924', '\x78018b8e56ca282929b0d2d72fcec82fd02b492d2ed1cf4dccccd32f28ca4f294d2ed1373452d25182729474aa958a335273d294ac941c956a750c744a8a4a5375f24a73726275081a648cdd202734836201793731bd');
INSERT INTO snapshots VALUES (9, 2, 'product', 0, 6, 1600000011.90625, 'http://shop.test/main/product/3', 'text/html; charset=utf-8', NULL, '\x7801b3c930b4734acc4e2d522f5678be7bff8b9e6d0ac636fa40419b0285e49cc4e2625ba5e2ec5225bb0003a07001926841516672aa929d999e29583c2fb1ccce265121a32835cd56c9d8beb42437be38bfb42839d5b6283527b1243545c92e3835d5463f11a14a3f29b1383bb50453424f4f3f3d3f2f55df1821a50f321f00c8163893', '\x78019d8ec10ac2301005ff65cf8b2b3d1644f0374a91d8ae464c93907d7b2afebb203d7a289e871966182802b517b158ea016a90253cb3d456669f20ddd9b15cad789bf4d43405e84c4c1b265ec9a2a63bf574a1371f19cd95b3a734f28ff42dd84bf1bfff5d7b94acd2ed8b8c1fb3e84d51');
INSERT INTO snapshots VALUES (10, 2, 'product', 0, 6, 1600000011.90625, 'http://shop.test/main/product/4', 'text/html; charset=utf-8', NULL, '\x7801b3c930b4734acc4e2d522f5678be7bff8b9e6d0a2636fa40419b0285e49cc4e2625ba5e2ec5225bb0003a07001926841516672aa929d899e29583c2fb1ccce265121a32835cd56c9d8beb42437be38bfb42839d5b6283527b1243545c92e3835d5463f11a14a3f29b1383bb50453424f4f3f3d3f2f55df1821a50f321f00c8593893', '\x78019d8ec10ac2301005ff65cf8b2b3d1644fc8e5224b6ab11d32464df9e8aff2e488f1e8ae7618619068a40ed452c967a801a6409cf2cb595d9274877762c572bde263d354d013a13d3868957b2a8e94e3d5de8cd474673e5ec298dfc237d0bf652fcef7fd71e25ab74fb22e307b2eb4d4e');
INSERT INTO snapshots VALUES (11, 2, 'product', 0, 6, 1600000011.90625, 'http://shop.test/main/product/5', 'text/html; charset=utf-8', NULL, '\x7801b3c930b4734acc4e2d522f5678be7bff8b9e6d0aa636fa40419b0285e49cc4e2625ba5e2ec5225bb0003a07001926841516672aa929d851e443c2fb1ccce265121a32835cd56c9d8beb42437be38bfb42839d5b6283527b1243545c92e3835d5463f11a14a3f29b1383bb50453424f4f3f3d3f2f55df1821a50f321f00cb243899', '\x78019d8ec10ac2301005ff65cf8b2b3d1644f0374a91d8ae464c93907d7b2afebb203d7a289e871966182802b517b158ea016a90253cb3d456669f20ddd9b15cad789bf4d43405e84c4c1b265ec9a2a63bf574a1371f19cd95b3a734f28ff42dd84bf1bfff5d7b94acd2ed8b8c1fb3e84d51');
INSERT INTO tasks VALUES ('news', 3, '3a18e3bdd6bb1328d2f8ef5bd465afd4a3ab78d5a8cd176a08d67009023c58ed', NULL, NULL);
INSERT INTO tasks VALUES ('shop', 2, '405015bc0f0ecc29c143a9a0811deadd5dd58c021f15dc93a4b7a9c8dc64ed73', NULL, NULL);
INSERT INTO ticks VALUES (1, 1600000001, 3, 2, 1);
INSERT INTO ticks VALUES (2, 1600000003, 14, 12, 1);
INSERT INTO ticks VALUES (3, 1600000004, 5, 4, 0);
INSERT INTO ticks VALUES (4, 1600000005, 5, 4, 0);
INSERT INTO ticks VALUES (5, 1600000008, 15, 13, 1);
INSERT INTO ticks VALUES (6, 1600000011, 6, 4, 0);
INSERT INTO urls OVERRIDING SYSTEM VALUE VALUES (1, 1, '7f51dec4003b6e06d2a69b78ea931925', 'http://shop.test/outlet/list?page=1', 'list', 'shop.test:80', NULL, NULL, 0, 0, NULL, 1, 0, 0, 'done', NULL, 1, 0, 0, NULL, 0, 1600000001.34375, '6581f8742356248c08e1e511be27cb4d', NULL, NULL, '8ef67cc2177ac5150f44303be00121d4', 0, NULL, '\x78018b8e56ca282929b0d2d72fcec82fd02b492d2ed1cf2f2dc9492dd12f28ca4f294d2ed13750d25182b29574aa958a335273d294ac941c956a750c744a8a4a5375f24a73726275089b6488dd24273493620127b13347');
INSERT INTO urls OVERRIDING SYSTEM VALUE VALUES (2, 1, 'f60a9ac1bda91cd628fab13016cfe845', 'http://shop.test/outlet/product/0', 'product', 'shop.test:80', '{"shelf":"A"}', NULL, 0, 1, 1, 1, 0, 0, 'done', NULL, 1, 0, 0, NULL, 0, 1600000001.40625, '10dc005cf841f17d8a65bee7b1432e89', '"0.5-0"', NULL, 'a01b072679e50f5847fe9263c813ade4', 0, NULL, '\x78019d8ec10ac2400c05ff25e760f65c10f13b4a91da46178ccdb2793989ffeea5470fe2799861c6912ad00691a8de0ed08078c214d2baafb940ca29f1bc84675ff4d8d566e84a4c3b267e5154b51b0d74a63717464fe52dcd26fe12bfcef150fcefef7377df54ca6f99e903342f4f3a');
INSERT INTO urls OVERRIDING SYSTEM VALUE VALUES (3, 1, '0549a8d17fa962b8e88a097adabbaf38', 'http://shop.test/outlet/product/1', 'product', 'shop.test:80', '{"shelf":"B"}', NULL, 0, 1, 1, 1, 0, 0, 'done', NULL, 1, 0, 0, NULL, 0, 1600000001.40625, '951833d87a4547d8020c9c292842a9dd', '"2.5-0"', NULL, '051bfc56a8263acd49486e4642d3dbfe', 0, NULL, '\x78019d8ec10ac2400c05ff25e760f65c10c1df28456a1b5d3036cbe6e524febb971e3d88e761861947aa401b44a27a3b4003e2095348ebbee60229a7c4f3129e7dd163579ba12b31ed98f84551d56e34d099de5c183d95b7349bf84bfc3ac743f1bfbfcfdd7d5329bf65a60f35304f3d');
INSERT INTO urls OVERRIDING SYSTEM VALUE VALUES (4, 1, '956d155854a68f1b9b18ccad82c122fa', 'http://shop.test/outlet/gone/0', 'product', 'shop.test:80', '{"shelf":"A"}', NULL, 0, 2, 2, 1, 0, 0, 'failed', 'HTTP 404', 1, 0, 1, NULL, 0, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL);
INSERT INTO urls OVERRIDING SYSTEM VALUE VALUES (8, 2, '819773470af7b47cd24451f40d4ee68f', 'http://shop.test/main/product/2', 'product', 'shop.test:80', '{"shelf":"A"}', NULL, 0, 1, 5, 5, 0, 0, 'done', NULL, 1, 0, 0, NULL, 0, 1600000008.53125, 'c71cdb415fc0e2002a015a2fe832a3e9', '"2.5-2"', NULL, 'b73e11b44cca356bf6907580b06d388a', 0, NULL, '\x78019d8ec10ac2301005ff65cf8b2b3d1644fc8e5224b6ab11d32464df9e8aff2e488f1e8ae7618619068a40ed452c967a801a6409cf2cb595d9274877762c572bde263d354d013a13d3868957b2a8e94e3d5de8cd474673e5ec298dfc237d0bf652fcef7fd71e25ab74fb22e307b2eb4d4e');
INSERT INTO urls OVERRIDING SYSTEM VALUE VALUES (5, 2, '33608c4fcfa167bcae5bf795b83a41b2', 'http://shop.test/main/list?page=1', 'list', 'shop.test:80', NULL, NULL, 0, 0, NULL, 6, 0, 0, 'done', NULL, 1, 0, 0, NULL, 0, 1600000011.875, '6581f8742356248c08e1e511be27cb4d', NULL, NULL, '0e47206abdae93dbe48cf8a24cbba6aa', 0, NULL, '\x780195d24d0ac2301086e1bbcc3a98c65a7f02227a8dd2456c276d21a6a149dd48ef6e2b2e07747619020fefe22b4be8520a5acad80d61933026f930bd97611c9aa94e320701df378817c40e9d050d37984526d238a1f0937395f8e5ec68e7ca750ada61f7ec6987dd73a01d76cf9176d83d27da61f7a88c86d8414ad110bf684b437f17b93ea64b302d9e5769bde033de65c8d6b888cbbc97dfdeb7a097a1237ad025345951ab536e2de6d95d35162a014fe32604bd0e7f9eabea0dd6ef1a92');
INSERT INTO urls OVERRIDING SYSTEM VALUE VALUES (7, 2, '693e9ecd26dec92e982cbb19548a4f8f', 'http://shop.test/main/product/1', 'product', 'shop.test:80', '{"shelf":"B"}', NULL, 0, 1, 5, 2, 0, 0, 'done', NULL, 1, 0, 0, NULL, 0, 1600000003.1875, NULL, '"2.5-1"', NULL, '051bfc56a8263acd49486e4642d3dbfe', 0, NULL, '\x78019d8ec10ac2301005ff65cf8b6baf0511fc8d5224b6ab11d32464df9e8aff2e488f1e8ae7618619068a40ed452c967a801a6409cf2cb595d9274877762c572bde263d354d013a13d3868957b2a8e94e3d5de8cd474673e5ec298dfc237d0bf652fcef7fd71e25ab74fb22e307b3004d4f');
INSERT INTO urls OVERRIDING SYSTEM VALUE VALUES (15, 2, '4c17a664e424ac1382c9418fde995a7f', 'http://shop.test/main/product/9', 'product', 'shop.test:80', '{"shelf":"B"}', NULL, 0, 1, 5, 6, 0, 0, 'pending', NULL, 1, 0, 0, NULL, 0, 1600000008.5625, '5b6f03bc0814c7bcc18081068f1a0746', '"11.5-2"', NULL, 'e69c79b94a4adfbe61d6e130fee59930', 0, NULL, '\x78019d8ec10ac2301005ff65cf8b2b3d1644f0374a91d8ae464c93907d7b2afebb203d7a289e871966182802b517b158ea016a90253cb3d456669f20ddd9b15cad789bf4d43405e84c4c1b265ec9a2a63bf574a1371f19cd95b3a734f28ff42dd84bf1bfff5d7b94acd2ed8b8c1fb3e84d51');
INSERT INTO urls OVERRIDING SYSTEM VALUE VALUES (6, 2, '3873811e913a7b7b892d5b7fecc04c22', 'http://shop.test/main/list?page=2', 'list', 'shop.test:80', NULL, '{"paging":{"seen":["d05c193ffe30b1df"],"value":null}}', 0, 0, 5, 6, 0, 0, 'done', NULL, 1, 0, 0, NULL, 0, 1600000011.90625, '6581f8742356248c08e1e511be27cb4d', NULL, NULL, 'd2973edb74c4ac373690e7ee8b1cc129', 0, NULL, '\x78018b8e56ca282929b0d2d72fcec82fd02b492d2ed1cf4dccccd32f28ca4f294d2ed1373456d25182729474aa958a335273d294ac949c946a750c744a8a4a5375f24a73726275081a6482dd2047348362017a1931bf');
INSERT INTO urls OVERRIDING SYSTEM VALUE VALUES (19, 2, '82d770cd915b96d5ec0eed1853c7d736', 'http://shop.test/main/gone/1', 'product', 'shop.test:80', '{"shelf":"B"}', NULL, 0, 2, 7, 2, 0, 0, 'failed', 'HTTP 404', 1, 0, 1, NULL, 0, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL);
INSERT INTO urls OVERRIDING SYSTEM VALUE VALUES (20, 3, '4bf79f031b9273298bd719d8d8562ec0', 'http://news.test/', 'front', 'news.test:80', NULL, NULL, 0, 0, NULL, 4, 0, 0, 'done', NULL, 1, 0, 0, NULL, 0, 1600000005.78125, 'd774ff46a908a4316877c856e35e2d84', NULL, NULL, 'a83e923bb199db3e18af205ad2cb12e2', 0, NULL, '\x78018b8e56ca282929b0d2d7cf4b2d2fd62b492d2ed12f2ec92faad43750d25102b39474f24a7372740c744a8a4a53c1ec581d9cba0cc9d26544962e633cba62011f1f4b97');
INSERT INTO urls OVERRIDING SYSTEM VALUE VALUES (21, 3, 'dfd6a04c9fe5cfc02217644930ef5aae', 'http://news.test/story/0', 'story', 'news.test:80', NULL, NULL, 0, 1, 20, 4, 0, 0, 'done', NULL, 1, 0, 0, NULL, 0, 1600000005.8125, NULL, NULL, NULL, '', 0, NULL, NULL);
INSERT INTO urls OVERRIDING SYSTEM VALUE VALUES (22, 3, '8ae8c14a16934f775df22ba6a2bf6d7d', 'http://news.test/story/1', 'story', 'news.test:80', NULL, NULL, 0, 1, 20, 4, 0, 0, 'done', NULL, 1, 0, 0, NULL, 0, 1600000005.8125, NULL, NULL, NULL, '', 0, NULL, NULL);
INSERT INTO urls OVERRIDING SYSTEM VALUE VALUES (23, 3, '5e3546488632c582f2410eda1e61e09e', 'http://news.test/story/2', 'story', 'news.test:80', NULL, NULL, 0, 1, 20, 4, 0, 0, 'done', NULL, 1, 0, 0, NULL, 0, 1600000005.8125, NULL, NULL, NULL, '', 0, NULL, NULL);
INSERT INTO urls OVERRIDING SYSTEM VALUE VALUES (24, 3, '0b971c6922f350ec7a121d042580320a', 'http://news.test/story/3', 'story', 'news.test:80', NULL, NULL, 0, 1, 20, 4, 0, 0, 'done', NULL, 1, 0, 0, NULL, 0, 1600000005.8125, NULL, NULL, NULL, '', 0, NULL, NULL);
INSERT INTO urls OVERRIDING SYSTEM VALUE VALUES (18, 2, '43e8bbe260122a74ad12fd8246e24c58', 'http://shop.test/main/product/12', 'product', 'shop.test:80', '{"shelf":"A"}', NULL, 0, 1, 5, 6, 0, 0, 'pending', NULL, 1, 0, 0, NULL, 0, 1600000008.5625, 'c71cdb415fc0e2002a015a2fe832a3e9', '"12.5-2"', NULL, 'fcf8dc3a07f3b082a00f399c6ed19f57', 0, NULL, '\x78019d8ec10ac2301005ff65cf8b2b3d1644fc8e5224b6ab11d32464df9e8aff2e488f1e8ae7618619068a40ed452c967a801a6409cf2cb595d9274877762c572bde263d354d013a13d3868957b2a8e94e3d5de8cd474673e5ec298dfc237d0bf652fcef7fd71e25ab74fb22e307b2eb4d4e');
INSERT INTO urls OVERRIDING SYSTEM VALUE VALUES (25, 2, '896772318a5c809ee3164e0fcac02c94', 'http://shop.test/main/product/98', 'product', 'shop.test:80', NULL, NULL, 0, 0, NULL, 6, 1, 0, 'done', NULL, 1, 0, 0, NULL, 0, 1600000011.90625, 'ecf3d7df9b804a2d7a93da59febf872e', '"98.5-3"', NULL, 'c4cc1ea9c65300d65f80e1afc6c9d098', 0, NULL, '\x7801958e410a80300c04ffd273308237417c8888540d56ac6d6937ff17c4a308de06965966188c0352cb5c5c4c15a4804fbb074e39aeba809b5e714e256a5ea4cbe22d6435649ed95050efa92664959b477a799c6d3904bfb53b648b41b8f974c70b99e8465a');
INSERT INTO urls OVERRIDING SYSTEM VALUE VALUES (9, 2, '0c30412d199ffe80e69fe292b66a624f', 'http://shop.test/main/product/3', 'product', 'shop.test:80', '{"shelf":"B"}', NULL, 0, 1, 5, 6, 0, 0, 'done', NULL, 1, 0, 0, NULL, 0, 1600000011.90625, '5b6f03bc0814c7bcc18081068f1a0746', '"6.5-3"', NULL, '06d6165f92665605988bf0a2f2dd56b8', 0, NULL, '\x78019d8ec10ac2301005ff65cf8b2bf45610c1df284562bb1a314d42f6eda9f8ef82f4e8a1781e669861a008d45ec462a907a84196f0cc525b997d827467c772b5e26dd253d314a033316d9878258b9aeed4d385de7c643457ce9ed2c83fd2b7602fc5fffe77ed51b24ab72f327e00b4d04d53');
INSERT INTO urls OVERRIDING SYSTEM VALUE VALUES (10, 2, 'fa831fbb0e26ed9ce628277553e405f8', 'http://shop.test/main/product/4', 'product', 'shop.test:80', '{"shelf":"A"}', NULL, 0, 1, 5, 6, 0, 0, 'done', NULL, 1, 0, 0, NULL, 0, 1600000011.90625, 'c71cdb415fc0e2002a015a2fe832a3e9', '"4.5-3"', NULL, '454cb236a5019689f0aa46a34ce247b3', 0, NULL, '\x78019d8ec10ac2301005ff65cf8b2bf45610f13b4a91d8ae464c93907d7b2afebb203d7a289e871966182802b517b158ea016a90253cb3d456669f20ddd9b15cad789bf4d43405e84c4c1b265ec9a2a63bf574a1371f19cd95b3a734f28ff42dd84bf1bfff5d7b94acd2ed8b8c1fb3d34d50');
INSERT INTO urls OVERRIDING SYSTEM VALUE VALUES (11, 2, '495f650367f08dd8634a44b2f442d5d3', 'http://shop.test/main/product/5', 'product', 'shop.test:80', '{"shelf":"B"}', NULL, 0, 1, 5, 6, 0, 0, 'done', NULL, 1, 0, 0, NULL, 0, 1600000011.90625, '5b6f03bc0814c7bcc18081068f1a0746', '"8.5-3"', NULL, '94ef60807ffe2a030f82b6d6fb5df8c2', 0, NULL, '\x78019d8ec10ac2301005ff65cf8b2bf45610c1df284562bb1a314d42f6eda9f8ef82f4e8a1781e669861a008d45ec462a907a84196f0cc525b997d827467c772b5e26dd253d314a033316d9878258b9aeed4d385de7c643457ce9ed2c83fd2b7602fc5fffe77ed51b24ab72f327e00b4d04d53');
INSERT INTO urls OVERRIDING SYSTEM VALUE VALUES (26, 2, '88528ea486084953ea5caa878afee95a', 'http://shop.test/main/gone/2', 'product', 'shop.test:80', NULL, NULL, 0, 1, 25, 5, 0, 0, 'failed', 'HTTP 404', 1, 0, 1, NULL, 5, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL);
INSERT INTO urls OVERRIDING SYSTEM VALUE VALUES (27, 2, '08133c91f614645e2b0be7a817a0b036', 'http://shop.test/main/product/13', 'product', 'shop.test:80', '{"shelf":"B"}', NULL, 0, 1, 6, 6, 0, 0, 'pending', NULL, 1, 0, 0, NULL, 0, 1600000008.59375, '5b6f03bc0814c7bcc18081068f1a0746', '"15.5-2"', NULL, 'c8cb0b2cc58c0d1bbe3fdaa86e7a658b', 0, NULL, '\x78019d8ec10ac2301005ff65cf8b2b3d1644f0374a91d8ae464c93907d7b2afebb203d7a289e871966182802b517b158ea016a90253cb3d456669f20ddd9b15cad789bf4d43405e84c4c1b265ec9a2a63bf574a1371f19cd95b3a734f28ff42dd84bf1bfff5d7b94acd2ed8b8c1fb3e84d51');
INSERT INTO urls OVERRIDING SYSTEM VALUE VALUES (12, 2, '3af311485d9070719e08dabd5a3d79d1', 'http://shop.test/main/product/6', 'product', 'shop.test:80', '{"shelf":"A"}', NULL, 0, 1, 5, 6, 0, 0, 'pending', NULL, 1, 0, 0, NULL, 0, 1600000008.5625, 'c71cdb415fc0e2002a015a2fe832a3e9', '"6.5-2"', NULL, '5478d837bef2fa5ef16503794af127ec', 0, NULL, '\x78019d8ec10ac2301005ff65cf8b2b3d1644fc8e5224b6ab11d32464df9e8aff2e488f1e8ae7618619068a40ed452c967a801a6409cf2cb595d9274877762c572bde263d354d013a13d3868957b2a8e94e3d5de8cd474673e5ec298dfc237d0bf652fcef7fd71e25ab74fb22e307b2eb4d4e');
INSERT INTO urls OVERRIDING SYSTEM VALUE VALUES (13, 2, '234234cbbb4e4da595a3214346e740cf', 'http://shop.test/main/product/7', 'product', 'shop.test:80', '{"shelf":"B"}', NULL, 0, 1, 5, 6, 0, 0, 'pending', NULL, 1, 0, 0, NULL, 0, 1600000008.5625, '5b6f03bc0814c7bcc18081068f1a0746', '"9.5-2"', NULL, 'dbc26631190d7cf1d0a43d3372a9c269', 0, NULL, '\x78019d8ec10ac2301005ff65cf8b2b3d1644f0374a91d8ae464c93907d7b2afebb203d7a289e871966182802b517b158ea016a90253cb3d456669f20ddd9b15cad789bf4d43405e84c4c1b265ec9a2a63bf574a1371f19cd95b3a734f28ff42dd84bf1bfff5d7b94acd2ed8b8c1fb3e84d51');
INSERT INTO urls OVERRIDING SYSTEM VALUE VALUES (14, 2, '971284ad28de2faff7c897d56f1a1812', 'http://shop.test/main/product/8', 'product', 'shop.test:80', '{"shelf":"A"}', NULL, 0, 1, 5, 6, 0, 0, 'pending', NULL, 1, 0, 0, NULL, 0, 1600000008.5625, 'c71cdb415fc0e2002a015a2fe832a3e9', '"8.5-2"', NULL, '57bfeff3e00151c02b6c7d72030f515e', 0, NULL, '\x78019d8ec10ac2301005ff65cf8b2b3d1644fc8e5224b6ab11d32464df9e8aff2e488f1e8ae7618619068a40ed452c967a801a6409cf2cb595d9274877762c572bde263d354d013a13d3868957b2a8e94e3d5de8cd474673e5ec298dfc237d0bf652fcef7fd71e25ab74fb22e307b2eb4d4e');
INSERT INTO urls OVERRIDING SYSTEM VALUE VALUES (16, 2, 'b2b7970b59724f43a6f93cc699427e86', 'http://shop.test/main/product/10', 'product', 'shop.test:80', '{"shelf":"A"}', NULL, 0, 1, 5, 6, 0, 0, 'pending', NULL, 1, 0, 0, NULL, 0, 1600000008.5625, 'c71cdb415fc0e2002a015a2fe832a3e9', '"10.5-2"', NULL, 'e1abed6de914085f224b65b62d7c47f6', 0, NULL, '\x78019d8ec10ac2301005ff65cf8b2b3d1644fc8e5224b6ab11d32464df9e8aff2e488f1e8ae7618619068a40ed452c967a801a6409cf2cb595d9274877762c572bde263d354d013a13d3868957b2a8e94e3d5de8cd474673e5ec298dfc237d0bf652fcef7fd71e25ab74fb22e307b2eb4d4e');
INSERT INTO urls OVERRIDING SYSTEM VALUE VALUES (17, 2, '94a0c55300a87311e57a5a2c200bec95', 'http://shop.test/main/product/11', 'product', 'shop.test:80', '{"shelf":"B"}', NULL, 0, 1, 5, 6, 0, 0, 'pending', NULL, 1, 0, 0, NULL, 0, 1600000008.5625, '5b6f03bc0814c7bcc18081068f1a0746', '"13.5-2"', NULL, 'ab6de22052d5b268c4df70519e73709d', 0, NULL, '\x78019d8ec10ac2301005ff65cf8b2b3d1644f0374a91d8ae464c93907d7b2afebb203d7a289e871966182802b517b158ea016a90253cb3d456669f20ddd9b15cad789bf4d43405e84c4c1b265ec9a2a63bf574a1371f19cd95b3a734f28ff42dd84bf1bfff5d7b94acd2ed8b8c1fb3e84d51');
INSERT INTO urls OVERRIDING SYSTEM VALUE VALUES (28, 2, '459802043ff7639716f2f7b53ac899d3', 'http://shop.test/main/gone/3', 'product', 'shop.test:80', NULL, NULL, 0, 1, 25, 6, 0, 0, 'pending', NULL, 0, 0, 0, NULL, 0, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL);
INSERT INTO urls OVERRIDING SYSTEM VALUE VALUES (29, 2, '97951706bd1d0d39211787320751b0cf', 'http://shop.test/main/product/14', 'product', 'shop.test:80', '{"shelf":"A"}', NULL, 0, 1, 6, 6, 0, 0, 'pending', NULL, 0, 0, 0, NULL, 0, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL);
INSERT INTO urls OVERRIDING SYSTEM VALUE VALUES (30, 2, 'd11e60cf50743d0f77744719346cfcd5', 'http://shop.test/main/product/99', 'product', 'shop.test:80', NULL, NULL, 0, 0, NULL, 6, 1, 0, 'pending', NULL, 0, 0, 0, NULL, 0, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL);
INSERT INTO versions VALUES ('shop', 1, 'shop.yaml', '{"shop.yaml":"extends: _common.yaml\nparams: {branch: main}\nstart: http://shop.test/${branch}/list?page=1\nscope: {deny: /basket}\noutputs:\n  - webhook: http://hook.test/changes\npages:\n  list:\n    follow: {each: li, css: a, to: product, carry: {shelf: .shelf}}\n    next: a.next\n  product:\n    match: /product/\n    key: sku\n    follow: nav a\n    fields:\n      sku: .sku\n      price: {css: .price, as: number}\n","_common.yaml":"fetch: {delay: 0, concurrency: 1, retries: 0}\nretention: forever\narchive: all\n"}', 'd76cd7902df1ba044210e718466d688d3b33e0dd82fdf00abbc69d87a0567543', 'file', 1600000001.21875);
INSERT INTO versions VALUES ('news', 1, 'news.yaml', '{"news.yaml":"extends: _common.yaml\nstart: http://news.test/\npages:\n  front:\n    follow: {css: a, to: story}\n  story:\n    fields:\n      title: h1\n      author: .author\n","_common.yaml":"fetch: {delay: 0, concurrency: 1, retries: 0}\nretention: forever\narchive: all\n"}', 'c9f7f888344eae72a478864a044aebba0d5754e429cd14d3298efe9cb4ac21f6', 'file', 1600000004.5625);
INSERT INTO versions VALUES ('shop', 2, 'shop.yaml', '{"shop.yaml":"extends: _common.yaml\nparams: {branch: main}\nstart: http://shop.test/${branch}/list?page=1\nscope: {deny: /basket}\noutputs:\n  - webhook: http://hook.test/changes\npages:\n  list:\n    follow: {each: li, css: a, to: product, carry: {shelf: .shelf}}\n    next: a.next\n  product:\n    match: /product/\n    key: sku\n    follow: nav a\n    fields:\n      sku: .sku\n      price: {css: .price, as: number}\n      name: h1\n","_common.yaml":"fetch: {delay: 0, concurrency: 1, retries: 0}\nretention: forever\narchive: all\n"}', '405015bc0f0ecc29c143a9a0811deadd5dd58c021f15dc93a4b7a9c8dc64ed73', 'file', 1600000006.84375);
INSERT INTO versions VALUES ('news', 2, 'news.yaml', '{"news.yaml":"extends: _common.yaml\nstart: http://news.test/\npages:\n  front:\n    follow: {css: a, to: story}\n  story:\n    fields:\n      title: h1\n      author: .author\n      mistake: h2\n","_common.yaml":"fetch: {delay: 0, concurrency: 1, retries: 0}\nretention: forever\narchive: all\n"}', '3a18e3bdd6bb1328d2f8ef5bd465afd4a3ab78d5a8cd176a08d67009023c58ed', 'push', 1600000009.5625);
INSERT INTO versions VALUES ('news', 3, 'news.yaml', '{"news.yaml":"extends: _common.yaml\nstart: http://news.test/\npages:\n  front:\n    follow: {css: a, to: story}\n  story:\n    fields:\n      title: h1\n      author: .author\n","_common.yaml":"fetch: {delay: 0, concurrency: 1, retries: 0}\nretention: forever\narchive: all\n"}', 'c9f7f888344eae72a478864a044aebba0d5754e429cd14d3298efe9cb4ac21f6', 'rollback', 1600000010.53125);
INSERT INTO workers VALUES ('worker.test-9312-b9091b', 'worker.test/4026531836', 9312, 1600000011.8125, 1600000011.8125, 6);
SELECT pg_catalog.setval('datasets_id_seq', 8, true);
SELECT pg_catalog.setval('items_id_seq', 20, true);
SELECT pg_catalog.setval('newcomers_id_seq', 1, false);
SELECT pg_catalog.setval('runs_id_seq', 6, true);
SELECT pg_catalog.setval('urls_id_seq', 30, true);
ALTER TABLE ONLY added_hosts
    ADD CONSTRAINT added_hosts_pkey PRIMARY KEY (dataset, host);
ALTER TABLE ONLY changes
    ADD CONSTRAINT changes_pkey PRIMARY KEY (dataset, seq);
ALTER TABLE ONLY datasets
    ADD CONSTRAINT datasets_pkey PRIMARY KEY (id);
ALTER TABLE ONLY datasets
    ADD CONSTRAINT datasets_task_params_key UNIQUE (task, params);
ALTER TABLE ONLY hosts
    ADD CONSTRAINT hosts_pkey PRIMARY KEY (name);
ALTER TABLE ONLY items
    ADD CONSTRAINT items_dataset_key_page_key UNIQUE (dataset, key, page);
ALTER TABLE ONLY items
    ADD CONSTRAINT items_pkey PRIMARY KEY (id);
ALTER TABLE ONLY lanes
    ADD CONSTRAINT lanes_pkey PRIMARY KEY (host, run);
ALTER TABLE ONLY newcomers
    ADD CONSTRAINT newcomers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY outputs
    ADD CONSTRAINT outputs_pkey PRIMARY KEY (dataset, id);
ALTER TABLE ONLY queue
    ADD CONSTRAINT queue_pkey PRIMARY KEY (url);
ALTER TABLE ONLY runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY schedules
    ADD CONSTRAINT schedules_pkey PRIMARY KEY (task);
ALTER TABLE ONLY servers
    ADD CONSTRAINT servers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY snapshots
    ADD CONSTRAINT snapshots_pkey PRIMARY KEY (url);
ALTER TABLE ONLY tasks
    ADD CONSTRAINT tasks_pkey PRIMARY KEY (id);
ALTER TABLE ONLY ticks
    ADD CONSTRAINT ticks_pkey PRIMARY KEY (run, at);
ALTER TABLE ONLY unloaded
    ADD CONSTRAINT unloaded_pkey PRIMARY KEY (task);
ALTER TABLE ONLY urls
    ADD CONSTRAINT urls_dataset_key_key UNIQUE (dataset, key);
ALTER TABLE ONLY urls
    ADD CONSTRAINT urls_pkey PRIMARY KEY (id);
ALTER TABLE ONLY versions
    ADD CONSTRAINT versions_pkey PRIMARY KEY (task, number);
ALTER TABLE ONLY workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (id);
CREATE INDEX baselines_by_dataset ON baselines USING btree (dataset);
CREATE INDEX changes_by_item ON changes USING btree (dataset, item, seq);
CREATE INDEX changes_by_run ON changes USING btree (run, seq);
CREATE INDEX items_by_dataset ON items USING btree (dataset, id);
CREATE INDEX items_by_url ON items USING btree (url);
CREATE INDEX items_held ON items USING btree (dataset, id) WHERE (held IS NOT NULL);
CREATE INDEX lanes_by_wake ON lanes USING btree (run, wake);
CREATE INDEX newcomers_by_dataset ON newcomers USING btree (dataset, id);
CREATE INDEX newcomers_by_url ON newcomers USING btree (url);
CREATE INDEX queue_by_host ON queue USING btree (host, worker) WHERE (worker IS NOT NULL);
CREATE INDEX queue_by_run ON queue USING btree (run, url);
CREATE INDEX queue_by_worker ON queue USING btree (worker) WHERE (worker IS NOT NULL);
CREATE INDEX queue_due ON queue USING btree (run, due) WHERE (due > (0)::double precision);
CREATE INDEX queue_ready ON queue USING btree (run, host, priority DESC, url) WHERE (due = (0)::double precision);
CREATE INDEX runs_by_dataset ON runs USING btree (dataset, idle, id);
CREATE UNIQUE INDEX runs_unfinished ON runs USING btree (dataset) WHERE (ended IS NULL);
CREATE INDEX snapshots_by_age ON snapshots USING btree (dataset, page, failed, fetched);
CREATE INDEX snapshots_by_dataset ON snapshots USING btree (dataset, url);
CREATE INDEX urls_added ON urls USING btree (dataset, id) WHERE (added = 1);
CREATE INDEX urls_added_skipped ON urls USING btree (dataset, page) WHERE ((added = 1) AND (state = 'skipped'::text));
CREATE INDEX urls_again ON urls USING btree (dataset, again) WHERE (again IS NOT NULL);
CREATE INDEX urls_by_dataset ON urls USING btree (dataset, id);
CREATE INDEX urls_by_state ON urls USING btree (dataset, state, id);
CREATE INDEX urls_to_keep ON urls USING btree (dataset, kept) WHERE (kept < 0);
CREATE INDEX urls_watched ON urls USING btree (dataset) WHERE ((watched IS NOT NULL) AND (parent IS NULL));
CREATE INDEX urls_with_extra ON urls USING btree (dataset, substr(url, 1, 500)) WHERE (extra IS NOT NULL);
ALTER TABLE ONLY datasets
    ADD CONSTRAINT datasets_task_fkey FOREIGN KEY (task) REFERENCES tasks(id);
ALTER TABLE ONLY runs
    ADD CONSTRAINT runs_dataset_fkey FOREIGN KEY (dataset) REFERENCES datasets(id);
ALTER TABLE ONLY schedules
    ADD CONSTRAINT schedules_task_fkey FOREIGN KEY (task) REFERENCES tasks(id);
ALTER TABLE ONLY versions
    ADD CONSTRAINT versions_task_fkey FOREIGN KEY (task) REFERENCES tasks(id);
