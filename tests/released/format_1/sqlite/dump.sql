BEGIN TRANSACTION;
CREATE TABLE added_hosts (
    dataset BIGINT NOT NULL,
    host TEXT NOT NULL,
    PRIMARY KEY (dataset, host)
);
INSERT INTO "added_hosts" VALUES(2,'shop.test');
CREATE TABLE baselines (
    dataset BIGINT NOT NULL,
    page TEXT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    signature TEXT NOT NULL,  
    usual TEXT NOT NULL,
    low TEXT NOT NULL,
    alarm BIGINT  
);
INSERT INTO "baselines" VALUES(1,'list','next','','0742782c17caa6f7ed01726f5f10b3e1','[1,0,0]','[0,0,0]',NULL);
INSERT INTO "baselines" VALUES(1,'list','links','product','2ccdc1e43b9e387c5fbd3aae0f9c34ea','[1,1,2]','[0,0,0]',NULL);
INSERT INTO "baselines" VALUES(1,'product','items','','a684d99fcdbd112a4b3737131362f3b4','[2,2,2]','[0,0,0]',NULL);
INSERT INTO "baselines" VALUES(1,'product','links','product','38675bef8321fd0d3410603107041f42','[2,2,6]','[0,0,0]',NULL);
INSERT INTO "baselines" VALUES(1,'product','field','shelf','7c57bacd66234a4b40acac258c7d550a','[2,2,2]','[0,0,0]',NULL);
INSERT INTO "baselines" VALUES(1,'product','field','sku','c74fa5e664a722e7d74ea31ce10704cf','[2,2,2]','[0,0,0]',NULL);
INSERT INTO "baselines" VALUES(1,'product','field','price','14f0e59f663b3fbe9da7e8a0c40a0af8','[2,2,2]','[0,0,0]',NULL);
INSERT INTO "baselines" VALUES(3,'front','links','story','8ab8298be80ed2cb1d3928e62ff895a7','[1,1,4]','[0,0,0]',NULL);
INSERT INTO "baselines" VALUES(3,'story','items','','a684d99fcdbd112a4b3737131362f3b4','[4,4,4]','[0,0,0]',NULL);
INSERT INTO "baselines" VALUES(3,'story','field','title','58fbc5a55a225f9ae9db9b5c7e8c48c0','[4,4,4]','[0,0,0]',NULL);
INSERT INTO "baselines" VALUES(3,'story','field','author','165b0c26be8608d5dd1d68841ba40f17','[4,4,4]','[4.0,0.0,0.0]',4);
INSERT INTO "baselines" VALUES(2,'list','next','','0742782c17caa6f7ed01726f5f10b3e1','[2.0,1.0,1.0]','[0,0,0]',NULL);
INSERT INTO "baselines" VALUES(2,'list','links','product','2ccdc1e43b9e387c5fbd3aae0f9c34ea','[2.0,2.0,12.0]','[0,0,0]',NULL);
INSERT INTO "baselines" VALUES(2,'product','items','','a684d99fcdbd112a4b3737131362f3b4','[12.5,12.5,12.5]','[0,0,0]',NULL);
INSERT INTO "baselines" VALUES(2,'product','links','product','38675bef8321fd0d3410603107041f42','[12.5,12.5,37.5]','[0,0,0]',NULL);
INSERT INTO "baselines" VALUES(2,'product','field','shelf','7c57bacd66234a4b40acac258c7d550a','[12.5,12.0,12.0]','[0,0,0]',NULL);
INSERT INTO "baselines" VALUES(2,'product','field','sku','c74fa5e664a722e7d74ea31ce10704cf','[12.5,12.5,12.5]','[0,0,0]',NULL);
INSERT INTO "baselines" VALUES(2,'product','field','price','14f0e59f663b3fbe9da7e8a0c40a0af8','[12.5,12.5,12.5]','[0,0,0]',NULL);
INSERT INTO "baselines" VALUES(2,'product','field','name','58fbc5a55a225f9ae9db9b5c7e8c48c0','[13,13,13]','[0,0,0]',NULL);
CREATE TABLE changes (
    dataset BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    run BIGINT NOT NULL,
    change TEXT NOT NULL CHECK (change IN ('added', 'changed', 'removed')),
    item BIGINT NOT NULL,
    page TEXT NOT NULL,
    key TEXT NOT NULL,
    version INTEGER NOT NULL,
    data TEXT NOT NULL,
    before TEXT,
    PRIMARY KEY (dataset, seq)
);
INSERT INTO "changes" VALUES(1,1,1,'added',1,'product','["P00"]',1,'{"shelf":"A","sku":"P00","price":0.5,"_url":"http://shop.test/outlet/product/0","_page":"product"}',NULL);
INSERT INTO "changes" VALUES(1,2,1,'added',2,'product','["P01"]',1,'{"shelf":"B","sku":"P01","price":2.5,"_url":"http://shop.test/outlet/product/1","_page":"product"}',NULL);
INSERT INTO "changes" VALUES(2,1,2,'added',3,'product','["P01"]',1,'{"shelf":"B","sku":"P01","price":2.5,"_url":"http://shop.test/main/product/1","_page":"product"}',NULL);
INSERT INTO "changes" VALUES(2,2,2,'added',4,'product','["P02"]',1,'{"shelf":"A","sku":"P02","price":2.5,"_url":"http://shop.test/main/product/2","_page":"product"}',NULL);
INSERT INTO "changes" VALUES(2,3,2,'added',5,'product','["P03"]',1,'{"shelf":"B","sku":"P03","price":4.5,"_url":"http://shop.test/main/product/3","_page":"product"}',NULL);
INSERT INTO "changes" VALUES(2,4,2,'added',6,'product','["P04"]',1,'{"shelf":"A","sku":"P04","price":4.5,"_url":"http://shop.test/main/product/4","_page":"product"}',NULL);
INSERT INTO "changes" VALUES(2,5,2,'added',7,'product','["P05"]',1,'{"shelf":"B","sku":"P05","price":6.5,"_url":"http://shop.test/main/product/5","_page":"product"}',NULL);
INSERT INTO "changes" VALUES(2,6,2,'added',8,'product','["P06"]',1,'{"shelf":"A","sku":"P06","price":6.5,"_url":"http://shop.test/main/product/6","_page":"product"}',NULL);
INSERT INTO "changes" VALUES(2,7,2,'added',9,'product','["P07"]',1,'{"shelf":"B","sku":"P07","price":8.5,"_url":"http://shop.test/main/product/7","_page":"product"}',NULL);
INSERT INTO "changes" VALUES(2,8,2,'added',10,'product','["P08"]',1,'{"shelf":"A","sku":"P08","price":8.5,"_url":"http://shop.test/main/product/8","_page":"product"}',NULL);
INSERT INTO "changes" VALUES(2,9,2,'added',11,'product','["P09"]',1,'{"shelf":"B","sku":"P09","price":10.5,"_url":"http://shop.test/main/product/9","_page":"product"}',NULL);
INSERT INTO "changes" VALUES(2,10,2,'added',12,'product','["P10"]',1,'{"shelf":"A","sku":"P10","price":10.5,"_url":"http://shop.test/main/product/10","_page":"product"}',NULL);
INSERT INTO "changes" VALUES(2,11,2,'added',13,'product','["P11"]',1,'{"shelf":"B","sku":"P11","price":12.5,"_url":"http://shop.test/main/product/11","_page":"product"}',NULL);
INSERT INTO "changes" VALUES(2,12,2,'added',14,'product','["P12"]',1,'{"shelf":"A","sku":"P12","price":12.5,"_url":"http://shop.test/main/product/12","_page":"product"}',NULL);
INSERT INTO "changes" VALUES(3,1,3,'added',15,'story','dfd6a04c9fe5cfc02217644930ef5aae',1,'{"title":"Story 0","author":"Writer 0","_url":"http://news.test/story/0","_page":"story"}',NULL);
INSERT INTO "changes" VALUES(3,2,3,'added',16,'story','8ae8c14a16934f775df22ba6a2bf6d7d',1,'{"title":"Story 1","author":"Writer 1","_url":"http://news.test/story/1","_page":"story"}',NULL);
INSERT INTO "changes" VALUES(3,3,3,'added',17,'story','5e3546488632c582f2410eda1e61e09e',1,'{"title":"Story 2","author":"Writer 2","_url":"http://news.test/story/2","_page":"story"}',NULL);
INSERT INTO "changes" VALUES(3,4,3,'added',18,'story','0b971c6922f350ec7a121d042580320a',1,'{"title":"Story 3","author":"Writer 3","_url":"http://news.test/story/3","_page":"story"}',NULL);
INSERT INTO "changes" VALUES(2,13,5,'changed',4,'product','["P02"]',2,'{"shelf":"A","sku":"P02","price":2.5,"name":"Baker''s 绿茶 2","_url":"http://shop.test/main/product/2","_page":"product"}','{"shelf":"A","sku":"P02","price":2.5,"_url":"http://shop.test/main/product/2","_page":"product"}');
INSERT INTO "changes" VALUES(2,14,5,'changed',5,'product','["P03"]',2,'{"shelf":"B","sku":"P03","price":5.5,"name":"Baker''s 绿茶 3","_url":"http://shop.test/main/product/3","_page":"product"}','{"shelf":"B","sku":"P03","price":4.5,"_url":"http://shop.test/main/product/3","_page":"product"}');
INSERT INTO "changes" VALUES(2,15,5,'changed',6,'product','["P04"]',2,'{"shelf":"A","sku":"P04","price":4.5,"name":"Baker''s 绿茶 4","_url":"http://shop.test/main/product/4","_page":"product"}','{"shelf":"A","sku":"P04","price":4.5,"_url":"http://shop.test/main/product/4","_page":"product"}');
INSERT INTO "changes" VALUES(2,16,5,'changed',7,'product','["P05"]',2,'{"shelf":"B","sku":"P05","price":7.5,"name":"Baker''s 绿茶 5","_url":"http://shop.test/main/product/5","_page":"product"}','{"shelf":"B","sku":"P05","price":6.5,"_url":"http://shop.test/main/product/5","_page":"product"}');
INSERT INTO "changes" VALUES(2,17,5,'changed',8,'product','["P06"]',2,'{"shelf":"A","sku":"P06","price":6.5,"name":"Baker''s 绿茶 6","_url":"http://shop.test/main/product/6","_page":"product"}','{"shelf":"A","sku":"P06","price":6.5,"_url":"http://shop.test/main/product/6","_page":"product"}');
INSERT INTO "changes" VALUES(2,18,5,'changed',9,'product','["P07"]',2,'{"shelf":"B","sku":"P07","price":9.5,"name":"Baker''s 绿茶 7","_url":"http://shop.test/main/product/7","_page":"product"}','{"shelf":"B","sku":"P07","price":8.5,"_url":"http://shop.test/main/product/7","_page":"product"}');
INSERT INTO "changes" VALUES(2,19,5,'changed',10,'product','["P08"]',2,'{"shelf":"A","sku":"P08","price":8.5,"name":"Baker''s 绿茶 8","_url":"http://shop.test/main/product/8","_page":"product"}','{"shelf":"A","sku":"P08","price":8.5,"_url":"http://shop.test/main/product/8","_page":"product"}');
INSERT INTO "changes" VALUES(2,20,5,'added',19,'product','["P98"]',2,'{"sku":"P98","price":98.5,"name":"Baker''s 绿茶 98","_url":"http://shop.test/main/product/98","_page":"product"}',NULL);
INSERT INTO "changes" VALUES(2,21,5,'changed',11,'product','["P09"]',2,'{"shelf":"B","sku":"P09","price":11.5,"name":"Baker''s 绿茶 9","_url":"http://shop.test/main/product/9","_page":"product"}','{"shelf":"B","sku":"P09","price":10.5,"_url":"http://shop.test/main/product/9","_page":"product"}');
INSERT INTO "changes" VALUES(2,22,5,'changed',12,'product','["P10"]',2,'{"shelf":"A","sku":"P10","price":10.5,"name":"Baker''s 绿茶 10","_url":"http://shop.test/main/product/10","_page":"product"}','{"shelf":"A","sku":"P10","price":10.5,"_url":"http://shop.test/main/product/10","_page":"product"}');
INSERT INTO "changes" VALUES(2,23,5,'changed',13,'product','["P11"]',2,'{"shelf":"B","sku":"P11","price":13.5,"name":"Baker''s 绿茶 11","_url":"http://shop.test/main/product/11","_page":"product"}','{"shelf":"B","sku":"P11","price":12.5,"_url":"http://shop.test/main/product/11","_page":"product"}');
INSERT INTO "changes" VALUES(2,24,5,'changed',14,'product','["P12"]',2,'{"shelf":"A","sku":"P12","price":12.5,"name":"Baker''s 绿茶 12","_url":"http://shop.test/main/product/12","_page":"product"}','{"shelf":"A","sku":"P12","price":12.5,"_url":"http://shop.test/main/product/12","_page":"product"}');
INSERT INTO "changes" VALUES(2,25,5,'added',20,'product','["P13"]',2,'{"shelf":"B","sku":"P13","price":15.5,"name":"Baker''s 绿茶 13","_url":"http://shop.test/main/product/13","_page":"product"}',NULL);
INSERT INTO "changes" VALUES(2,26,5,'removed',3,'product','["P01"]',1,'{"shelf":"B","sku":"P01","price":2.5,"_url":"http://shop.test/main/product/1","_page":"product"}','{"shelf":"B","sku":"P01","price":2.5,"_url":"http://shop.test/main/product/1","_page":"product"}');
INSERT INTO "changes" VALUES(2,27,6,'changed',5,'product','["P03"]',2,'{"shelf":"B","sku":"P03","price":6.5,"name":"Baker''s 绿茶 3","_url":"http://shop.test/main/product/3","_page":"product"}','{"shelf":"B","sku":"P03","price":5.5,"name":"Baker''s 绿茶 3","_url":"http://shop.test/main/product/3","_page":"product"}');
INSERT INTO "changes" VALUES(2,28,6,'changed',7,'product','["P05"]',2,'{"shelf":"B","sku":"P05","price":8.5,"name":"Baker''s 绿茶 5","_url":"http://shop.test/main/product/5","_page":"product"}','{"shelf":"B","sku":"P05","price":7.5,"name":"Baker''s 绿茶 5","_url":"http://shop.test/main/product/5","_page":"product"}');
CREATE TABLE crawlerhub_schema (version INTEGER NOT NULL);
INSERT INTO "crawlerhub_schema" VALUES(1);
CREATE TABLE datasets (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    task TEXT NOT NULL REFERENCES tasks (id),
    params TEXT NOT NULL,
    used DOUBLE PRECISION NOT NULL,
    items BIGINT NOT NULL DEFAULT 0,
    seq BIGINT NOT NULL DEFAULT 0,      
    waiting BIGINT NOT NULL DEFAULT 0,  
    private INTEGER NOT NULL DEFAULT 0, 
    complete BIGINT NOT NULL DEFAULT 0, 
    routed INTEGER NOT NULL DEFAULT 0,  
    swept DOUBLE PRECISION NOT NULL DEFAULT 0,  
    UNIQUE (task, params)
);
INSERT INTO "datasets" VALUES(1,'shop','{"branch":"outlet"}',1600000001.125,2,2,0,0,1,1,0.0);
INSERT INTO "datasets" VALUES(2,'shop','{}',1600000008.8125,13,28,0,0,5,2,0.0);
INSERT INTO "datasets" VALUES(3,'news','{}',1600000004.5625,4,4,0,0,3,1,0.0);
CREATE TABLE hosts (
    name TEXT PRIMARY KEY,
    rest_until DOUBLE PRECISION NOT NULL DEFAULT 0,
    pace TEXT NOT NULL
);
INSERT INTO "hosts" VALUES('shop.test:80',0.0,'{"next_start":1600000008.09375,"active":1600000008.09375,"holder":"worker.test-9236-7a9762","crawl_delay":0.0,"slowdown":0.0,"slowed":1600000008.09375,"claims":{"worker.test-9236-7a9762":{"since":1600000007.9375,"asked":1600000008.09375,"seated":1600000007.9375,"slots":1,"concurrency":1}}}');
INSERT INTO "hosts" VALUES('news.test:80',0.0,'{"next_start":1600000004.625,"active":1600000004.65625,"holder":"worker.test-9225-c0b2df","crawl_delay":0.0,"slowdown":0.0,"slowed":1600000004.65625,"claims":{"worker.test-9225-c0b2df":{"since":1600000004.59375,"asked":1600000004.625,"seated":1600000004.59375,"slots":1,"concurrency":1}}}');
CREATE TABLE items (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    dataset BIGINT NOT NULL,
    page TEXT NOT NULL,
    key TEXT NOT NULL,
    url BIGINT NOT NULL,  
    run BIGINT NOT NULL,  
    version INTEGER NOT NULL,
    missing INTEGER NOT NULL DEFAULT 0,  
    data TEXT NOT NULL,
    held TEXT,  
    UNIQUE (dataset, key, page)
);
INSERT INTO "items" VALUES(1,1,'product','["P00"]',2,1,1,0,'{"shelf":"A","sku":"P00","price":0.5,"_url":"http://shop.test/outlet/product/0","_page":"product"}',NULL);
INSERT INTO "items" VALUES(2,1,'product','["P01"]',3,1,1,0,'{"shelf":"B","sku":"P01","price":2.5,"_url":"http://shop.test/outlet/product/1","_page":"product"}',NULL);
INSERT INTO "items" VALUES(4,2,'product','["P02"]',8,5,2,0,'{"shelf":"A","sku":"P02","price":2.5,"name":"Baker''s 绿茶 2","_url":"http://shop.test/main/product/2","_page":"product"}',NULL);
INSERT INTO "items" VALUES(5,2,'product','["P03"]',9,6,2,0,'{"shelf":"B","sku":"P03","price":6.5,"name":"Baker''s 绿茶 3","_url":"http://shop.test/main/product/3","_page":"product"}',NULL);
INSERT INTO "items" VALUES(6,2,'product','["P04"]',10,6,2,0,'{"shelf":"A","sku":"P04","price":4.5,"name":"Baker''s 绿茶 4","_url":"http://shop.test/main/product/4","_page":"product"}',NULL);
INSERT INTO "items" VALUES(7,2,'product','["P05"]',11,6,2,0,'{"shelf":"B","sku":"P05","price":8.5,"name":"Baker''s 绿茶 5","_url":"http://shop.test/main/product/5","_page":"product"}',NULL);
INSERT INTO "items" VALUES(8,2,'product','["P06"]',12,5,2,0,'{"shelf":"A","sku":"P06","price":6.5,"name":"Baker''s 绿茶 6","_url":"http://shop.test/main/product/6","_page":"product"}',NULL);
INSERT INTO "items" VALUES(9,2,'product','["P07"]',13,5,2,0,'{"shelf":"B","sku":"P07","price":9.5,"name":"Baker''s 绿茶 7","_url":"http://shop.test/main/product/7","_page":"product"}',NULL);
INSERT INTO "items" VALUES(10,2,'product','["P08"]',14,5,2,0,'{"shelf":"A","sku":"P08","price":8.5,"name":"Baker''s 绿茶 8","_url":"http://shop.test/main/product/8","_page":"product"}',NULL);
INSERT INTO "items" VALUES(11,2,'product','["P09"]',15,5,2,0,'{"shelf":"B","sku":"P09","price":11.5,"name":"Baker''s 绿茶 9","_url":"http://shop.test/main/product/9","_page":"product"}',NULL);
INSERT INTO "items" VALUES(12,2,'product','["P10"]',16,5,2,0,'{"shelf":"A","sku":"P10","price":10.5,"name":"Baker''s 绿茶 10","_url":"http://shop.test/main/product/10","_page":"product"}',NULL);
INSERT INTO "items" VALUES(13,2,'product','["P11"]',17,5,2,0,'{"shelf":"B","sku":"P11","price":13.5,"name":"Baker''s 绿茶 11","_url":"http://shop.test/main/product/11","_page":"product"}',NULL);
INSERT INTO "items" VALUES(14,2,'product','["P12"]',18,5,2,0,'{"shelf":"A","sku":"P12","price":12.5,"name":"Baker''s 绿茶 12","_url":"http://shop.test/main/product/12","_page":"product"}',NULL);
INSERT INTO "items" VALUES(15,3,'story','dfd6a04c9fe5cfc02217644930ef5aae',21,4,1,0,'{"title":"Story 0","author":"Writer 0","_url":"http://news.test/story/0","_page":"story"}','[21,4,1,{"title":"Story 0","author":null,"_url":"http://news.test/story/0","_page":"story"}]');
INSERT INTO "items" VALUES(16,3,'story','8ae8c14a16934f775df22ba6a2bf6d7d',22,4,1,0,'{"title":"Story 1","author":"Writer 1","_url":"http://news.test/story/1","_page":"story"}','[22,4,1,{"title":"Story 1","author":null,"_url":"http://news.test/story/1","_page":"story"}]');
INSERT INTO "items" VALUES(17,3,'story','5e3546488632c582f2410eda1e61e09e',23,4,1,0,'{"title":"Story 2","author":"Writer 2","_url":"http://news.test/story/2","_page":"story"}','[23,4,1,{"title":"Story 2","author":null,"_url":"http://news.test/story/2","_page":"story"}]');
INSERT INTO "items" VALUES(18,3,'story','0b971c6922f350ec7a121d042580320a',24,4,1,0,'{"title":"Story 3","author":"Writer 3","_url":"http://news.test/story/3","_page":"story"}','[24,4,1,{"title":"Story 3","author":null,"_url":"http://news.test/story/3","_page":"story"}]');
INSERT INTO "items" VALUES(19,2,'product','["P98"]',25,6,2,0,'{"sku":"P98","price":98.5,"name":"Baker''s 绿茶 98","_url":"http://shop.test/main/product/98","_page":"product"}',NULL);
INSERT INTO "items" VALUES(20,2,'product','["P13"]',27,5,2,0,'{"shelf":"B","sku":"P13","price":15.5,"name":"Baker''s 绿茶 13","_url":"http://shop.test/main/product/13","_page":"product"}',NULL);
CREATE TABLE lanes (
    host TEXT NOT NULL,
    run BIGINT NOT NULL,
    wake DOUBLE PRECISION,  
    PRIMARY KEY (host, run)
);
INSERT INTO "lanes" VALUES('shop.test:80',6,1600000008.8125);
CREATE TABLE newcomers (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    dataset BIGINT NOT NULL,
    run BIGINT NOT NULL,
    url BIGINT NOT NULL,
    page TEXT NOT NULL,
    key TEXT NOT NULL,
    version INTEGER NOT NULL,
    data TEXT NOT NULL
);
CREATE TABLE outputs (
    dataset BIGINT NOT NULL,
    id TEXT NOT NULL,
    label TEXT NOT NULL,
    active INTEGER NOT NULL DEFAULT 1,  
    copied BIGINT NOT NULL DEFAULT 0,   
    copy_end BIGINT NOT NULL,
    seq BIGINT NOT NULL,                
    run BIGINT,                         
    alarmed DOUBLE PRECISION,           
    due DOUBLE PRECISION NOT NULL DEFAULT 0,  
    token TEXT,
    machine TEXT,
    pid BIGINT,
    delivered BIGINT NOT NULL DEFAULT 0,
    sent DOUBLE PRECISION,
    failures INTEGER NOT NULL DEFAULT 0,
    error TEXT,
    PRIMARY KEY (dataset, id)
);
INSERT INTO "outputs" VALUES(1,'297bc1258b6881f2fcd00af6de6d147b','webhook http://hook.test',1,0,0,2,NULL,NULL,0.0,NULL,'worker.test/4026531836',9212,2,1600000001.28125,0,NULL);
INSERT INTO "outputs" VALUES(2,'297bc1258b6881f2fcd00af6de6d147b','webhook http://hook.test',1,0,0,12,NULL,NULL,1600000007.125,NULL,'worker.test/4026531836',9229,12,1600000002.5,1,'it answered HTTP 503');
CREATE TABLE queue (
    url INTEGER PRIMARY KEY,
    run BIGINT NOT NULL,
    host TEXT NOT NULL,
    priority INTEGER NOT NULL,
    version INTEGER NOT NULL,  
    due DOUBLE PRECISION NOT NULL DEFAULT 0,  
    attempts INTEGER NOT NULL DEFAULT 0,
    expiries INTEGER NOT NULL DEFAULT 0,
    reason TEXT,
    token TEXT,
    worker TEXT,
    started INTEGER NOT NULL DEFAULT 0,
    CHECK ((token IS NULL) = (worker IS NULL) AND (token IS NULL OR due > 0))
);
INSERT INTO "queue" VALUES(12,6,'shop.test:80',0,2,1600000038.0,0,0,NULL,'90aaa3a4fa87','worker.test-9236-7a9762',0);
INSERT INTO "queue" VALUES(13,6,'shop.test:80',0,2,1600000038.0,0,0,NULL,'90aaa3a4fa87','worker.test-9236-7a9762',0);
INSERT INTO "queue" VALUES(14,6,'shop.test:80',0,2,1600000038.0,0,0,NULL,'90aaa3a4fa87','worker.test-9236-7a9762',0);
INSERT INTO "queue" VALUES(15,6,'shop.test:80',0,2,1600000038.0,0,0,NULL,'90aaa3a4fa87','worker.test-9236-7a9762',0);
INSERT INTO "queue" VALUES(16,6,'shop.test:80',0,2,1600000038.0,0,0,NULL,'90aaa3a4fa87','worker.test-9236-7a9762',0);
INSERT INTO "queue" VALUES(17,6,'shop.test:80',0,2,1600000038.09375,0,0,NULL,'89054974c27e','worker.test-9236-7a9762',0);
INSERT INTO "queue" VALUES(18,6,'shop.test:80',0,2,1600000038.09375,0,0,NULL,'89054974c27e','worker.test-9236-7a9762',0);
INSERT INTO "queue" VALUES(27,6,'shop.test:80',0,2,1600000038.09375,0,0,NULL,'89054974c27e','worker.test-9236-7a9762',0);
INSERT INTO "queue" VALUES(28,6,'shop.test:80',0,2,1600000038.09375,0,0,NULL,'89054974c27e','worker.test-9236-7a9762',0);
INSERT INTO "queue" VALUES(29,6,'shop.test:80',0,2,1600000038.09375,0,0,NULL,'89054974c27e','worker.test-9236-7a9762',0);
INSERT INTO "queue" VALUES(30,6,'shop.test:80',0,2,0.0,0,0,NULL,NULL,NULL,0);
CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    dataset BIGINT NOT NULL REFERENCES datasets (id),
    state TEXT NOT NULL CHECK (state IN ('running', 'paused', 'stopped', 'finished', 'failed')),
    reason TEXT,
    partial INTEGER NOT NULL,
    idle INTEGER NOT NULL DEFAULT 0,  
    started DOUBLE PRECISION NOT NULL,
    ended DOUBLE PRECISION,
    served DOUBLE PRECISION NOT NULL DEFAULT 0,  
    holder TEXT,  
    delay DOUBLE PRECISION NOT NULL DEFAULT 0,
    concurrency INTEGER NOT NULL DEFAULT 1,
    book TEXT NOT NULL,  
    CHECK ((ended IS NULL) = (state IN ('running', 'paused')))
);
INSERT INTO "runs" VALUES(1,1,'finished',NULL,0,0,1600000001.125,1600000001.21875,1600000001.21875,NULL,0.0,1,'{"urls":{"pending":0,"done":3,"failed":1,"skipped":0},"fetched":4,"quiet":0,"eventful":true,"sampled":{},"gauges":{"list":{"links product":[1,2],"read":[1,1]},"product":{"links product":[2,6],"read":[2,2],"items":[2,2]}},"stats":{"types":{"list":{"pages":1,"items":0,"links":2,"filled":{}},"product":{"pages":2,"items":2,"links":6,"filled":{"shelf":2,"sku":2,"price":2}}},"failed":{"HTTP 404":1},"skipped":{},"outside":{"matches scope.deny":1},"notes":{},"samples":{"matches scope.deny":["http://shop.test/basket"],"HTTP 404":["http://shop.test/outlet/gone/0"]},"changes":{"added":2},"unchanged":0}}');
INSERT INTO "runs" VALUES(2,2,'finished',NULL,0,0,1600000002.34375,1600000002.4375,1600000002.4375,NULL,0.0,1,'{"urls":{"pending":0,"done":14,"failed":1,"skipped":0},"fetched":15,"quiet":0,"eventful":true,"sampled":{},"gauges":{"list":{"links product":[2,12],"next":[1,1],"read":[2,2]},"product":{"links product":[12,36],"read":[12,12],"items":[12,12]}},"stats":{"types":{"list":{"pages":2,"items":0,"links":13,"filled":{}},"product":{"pages":12,"items":12,"links":36,"filled":{"shelf":12,"sku":12,"price":12}}},"failed":{"HTTP 404":1},"skipped":{},"outside":{"matches scope.deny":1},"notes":{},"samples":{"matches scope.deny":["http://shop.test/basket"],"HTTP 404":["http://shop.test/main/gone/1"]},"changes":{"added":12},"unchanged":0}}');
INSERT INTO "runs" VALUES(3,3,'finished',NULL,0,0,1600000003.375,1600000003.4375,1600000003.40625,NULL,0.0,1,'{"urls":{"pending":0,"done":5,"failed":0,"skipped":0},"fetched":5,"quiet":0,"eventful":true,"sampled":{},"gauges":{"front":{"links story":[1,4],"read":[1,1]},"story":{"read":[4,4],"items":[4,4]}},"stats":{"types":{"front":{"pages":1,"items":0,"links":4,"filled":{}},"story":{"pages":4,"items":4,"links":0,"filled":{"title":4,"author":4}}},"failed":{},"skipped":{},"outside":{},"notes":{},"samples":{},"changes":{"added":4},"unchanged":0}}');
INSERT INTO "runs" VALUES(4,3,'finished',NULL,0,0,1600000004.5625,1600000004.65625,1600000004.625,NULL,0.0,1,'{"urls":{"pending":0,"done":5,"failed":0,"skipped":0},"fetched":5,"quiet":0,"eventful":true,"sampled":{"front again":1,"story again":4},"gauges":{"front":{"links story":[1,4],"read":[1,1]},"story":{"read":[4,4],"items":[4,4]}},"stats":{"types":{"front":{"pages":1,"items":0,"links":4,"filled":{}},"story":{"pages":4,"items":4,"links":0,"filled":{"title":4,"author":0}}},"failed":{},"skipped":{},"outside":{},"notes":{},"samples":{},"changes":{},"unchanged":0}}');
INSERT INTO "runs" VALUES(5,2,'finished',NULL,0,0,1600000006.0,1600000006.09375,1600000006.0625,NULL,0.0,1,'{"urls":{"pending":0,"done":15,"failed":1,"skipped":0},"fetched":16,"quiet":0,"eventful":true,"sampled":{"list again":2,"product again":11},"gauges":{"list":{"links product":[2,12],"next":[1,1],"read":[2,2]},"product":{"links product":[13,39],"read":[13,13],"items":[13,13]}},"stats":{"types":{"list":{"pages":2,"items":0,"links":13,"filled":{}},"product":{"pages":13,"items":13,"links":39,"filled":{"sku":13,"price":13,"name":13,"shelf":12}}},"failed":{"HTTP 404":1},"skipped":{},"outside":{"matches scope.deny":1},"notes":{},"samples":{"matches scope.deny":["http://shop.test/basket"],"HTTP 404":["http://shop.test/main/gone/2"]},"changes":{"changed":11,"added":2,"removed":1},"unchanged":0}}');
INSERT INTO "runs" VALUES(6,2,'running',NULL,0,0,1600000007.9375,NULL,1600000008.09375,NULL,0.0,1,'{"urls":{"pending":11,"done":6,"failed":0,"skipped":0},"fetched":6,"quiet":0,"eventful":true,"sampled":{"list again":2,"product again":4},"gauges":{"list":{"links product":[2,12],"next":[1,1],"read":[2,2]},"product":{"links product":[4,12],"read":[4,4],"items":[4,4]}},"stats":{"types":{"list":{"pages":2,"items":0,"links":13,"filled":{}},"product":{"pages":4,"items":4,"links":12,"filled":{"sku":4,"price":4,"name":4,"shelf":3}}},"failed":{},"skipped":{},"outside":{"matches scope.deny":1},"notes":{},"samples":{"matches scope.deny":["http://shop.test/basket"]},"changes":{"changed":2},"unchanged":0}}');
CREATE TABLE schedules (
    task TEXT PRIMARY KEY REFERENCES tasks (id),
    version INTEGER NOT NULL,  
    schedule TEXT,
    timezone TEXT,
    due DOUBLE PRECISION,
    error TEXT  
);
CREATE TABLE servers (
    id TEXT PRIMARY KEY,
    seen DOUBLE PRECISION NOT NULL
);
CREATE TABLE snapshots (
    url INTEGER PRIMARY KEY,
    dataset BIGINT NOT NULL,
    page TEXT NOT NULL,
    failed INTEGER NOT NULL,
    run BIGINT NOT NULL,
    fetched DOUBLE PRECISION NOT NULL,
    final_url TEXT NOT NULL,
    content_type TEXT NOT NULL,
    encoding TEXT,
    body BLOB NOT NULL,
    links BLOB  
);
INSERT INTO "snapshots" VALUES(1,1,'list',0,1,1600000001.1875,'http://shop.test/outlet/list?page=1','text/html; charset=utf-8',NULL,X'7801B329CDB1B3C9C9B4B34954C8284A4DB3552A28CA4F294D2ED13750B2F3CD2F4AB5D14FB4B3C95448CE492C2EB6552ACE48CD4953B273B4D107EAD00769C3A6D5108F562784567DA0D5004F0C28BC',NULL);
INSERT INTO "snapshots" VALUES(2,1,'product',0,1,1600000001.21875,'http://shop.test/outlet/product/0','text/html; charset=utf-8',NULL,X'7801B3C930B4734ACC4E2D522F5678BE7BFF8B9E6D0A0636FA40419B0285E49CC4E2625BA5E2EC5225BB0003A07001926841516672AA929D819E29583C2FB1CCCE265121A32835CD56C9C0BEB42437BE38BFB42839D5B6283527B1243545C92E3835D5463F11A14A3F29B1383BB50453424F4F3F3D3F2F55DF0021A50F321F00C1083881',NULL);
INSERT INTO "snapshots" VALUES(3,1,'product',0,1,1600000001.21875,'http://shop.test/outlet/product/1','text/html; charset=utf-8',NULL,X'7801B3C930B4734ACC4E2D522F5678BE7BFF8B9E6D0A8636FA40419B0285E49CC4E2625BA5E2EC5225BB0003A07001926841516672AA929D919E29583C2FB1CCCE265121A32835CD56C9C0BEB42437BE38BFB42839D5B6283527B1243545C92E3835D5463F11A14A3F29B1383BB50453424F4F3F3D3F2F55DF0021A50F321F00C2FB3885',NULL);
INSERT INTO "snapshots" VALUES(5,2,'list',0,6,1600000007.96875,'http://shop.test/main/list?page=1','text/html; charset=utf-8',NULL,X'780185D24D0AC2301086E1AB94B9408CFFC2648AEEF50EA1A636106C4952E8F19B80820B99590FCFBC9B0FE740183CA16D86E87A03531C9F7397D50EE83E4687CA12FAA60B3625036970A107BAA12A4255F68FEE197AE5E981A142F5C850A17A62A8503D3354A85E182A54F586B142566BC64ADD2D637FBAAAAECA7E57F3764B86CFBC824FB99DECCB99F2EA510E75602BB80CCF16',X'780195D2D10A823014C6F17739D7A36969DA20A25E43BC58BAA9B0E6705B37E1BB37A3CB0375EE7618FCF85F7C4D0363084E70EEC7D9ED82F2813FE464B95BE63E7681EF81C1F70DEC057E544683802BAC2C6361898AD9684CCB7E3907DCB9519D0277C83D25EE907B8EB843EEA97087DC53E30EB9E7843BE49E3CC32172509EE3D0DF4566F2E1E2E4A0CEDBA6B70B3EDB4D3BD6D27895D69D7E273B80483B57CA826840D63ABB77BA92852EFBBE90D032784A1315886DF7EBDAB66FEA851AC5');
INSERT INTO "snapshots" VALUES(6,2,'list',0,6,1600000008.09375,'http://shop.test/main/list?page=2','text/html; charset=utf-8',NULL,X'7801B329CDB1B3C9C9B4B34954C8284A4DB3552A28CA4F294D2ED1373456B2F3CD2F4AB5D14FB4B3C95448CE492C2EB6552ACE48CD4953B273B2D1076AD107E9C3AAD7048F5E47845E7DA0E50091742924',X'78018B8E56CA282929B0D2D72FCEC82FD02B492D2ED1CF4DCCCCD32F28CA4F294D2ED1373452D25182729474AA958A335273D294AC941C956A750C744A8A4A5375F24A73726275081A648CDD202734836201793731BD');
INSERT INTO "snapshots" VALUES(7,2,'product',0,2,1600000002.40625,'http://shop.test/main/product/1','text/html; charset=utf-8',NULL,X'7801B3C930B4734ACC4E2D522F5678BE7BFF8B9E6D0A8636FA40419B0285E49CC4E2625BA5E2EC5225BB0003A07001926841516672AA929D919E29583C2FB1CCCE265121A32835CD56C9D0BEB42437BE38BFB42839D5B6283527B1243545C92E3835D5463F11A14A3F29B1383BB50453424F4F3F3D3F2F55DF1021A50F321F00C3623887',NULL);
INSERT INTO "snapshots" VALUES(8,2,'product',0,5,1600000006.0625,'http://shop.test/main/product/2','text/html; charset=utf-8',NULL,X'7801B3C930B4734ACC4E2D522F5678BE7BFF8B9E6D0A4636FA40419B0285E49CC4E2625BA5E2EC5225BB0003A07001926841516672AA929D919E29583C2FB1CCCE265121A32835CD56C9C8BEB42437BE38BFB42839D5B6283527B1243545C92E3835D5463F11A14A3F29B1383BB50453424F4F3F3D3F2F55DF0821A50F321F00C4E4388B',X'78019D8EC10AC2301005FF65CF8B6BAF0511BFA31489ED6AC43409D9B7A7E2BF0BD2A387E2799861868122507B118BA51EA00659C2334B6D65F609D29D1DCBD58AB7494F4D5380CEC4B461E2952C6ABA534F177AF391D15C397B4A23FF48DF82BD14FFFBDFB547C92ADDBEC8F801B2034D4C');
INSERT INTO "snapshots" VALUES(9,2,'product',0,6,1600000008.09375,'http://shop.test/main/product/3','text/html; charset=utf-8',NULL,X'7801B3C930B4734ACC4E2D522F5678BE7BFF8B9E6D0AC636FA40419B0285E49CC4E2625BA5E2EC5225BB0003A07001926841516672AA929D999E29583C2FB1CCCE265121A32835CD56C9D8BEB42437BE38BFB42839D5B6283527B1243545C92E3835D5463F11A14A3F29B1383BB50453424F4F3F3D3F2F55DF1821A50F321F00C8163893',X'78019D8EC10AC2301005FF65CF8B2B3D1644F0374A91D8AE464C93907D7B2AFEBB203D7A289E871966182802B517B158EA016A90253CB3D456669F20DDD9B15CAD789BF4D43405E84C4C1B265EC9A2A63BF574A1371F19CD95B3A734F28FF42DD84BF1BFFF5D7B94ACD2ED8B8C1FB3E84D51');
INSERT INTO "snapshots" VALUES(10,2,'product',0,6,1600000008.09375,'http://shop.test/main/product/4','text/html; charset=utf-8',NULL,X'7801B3C930B4734ACC4E2D522F5678BE7BFF8B9E6D0A2636FA40419B0285E49CC4E2625BA5E2EC5225BB0003A07001926841516672AA929D899E29583C2FB1CCCE265121A32835CD56C9D8BEB42437BE38BFB42839D5B6283527B1243545C92E3835D5463F11A14A3F29B1383BB50453424F4F3F3D3F2F55DF1821A50F321F00C8593893',X'78019D8EC10AC2301005FF65CF8B2B3D1644FC8E5224B6AB11D32464DF9E8AFF2E488F1E8AE7618619068A40ED452C967A801A6409CF2CB595D9274877762C572BDE263D354D013A13D3868957B2A8E94E3D5DE8CD474673E5EC298DFC237D0BF652FCEF7FD71E25AB74FB22E307B2EB4D4E');
INSERT INTO "snapshots" VALUES(11,2,'product',0,6,1600000008.09375,'http://shop.test/main/product/5','text/html; charset=utf-8',NULL,X'7801B3C930B4734ACC4E2D522F5678BE7BFF8B9E6D0AA636FA40419B0285E49CC4E2625BA5E2EC5225BB0003A07001926841516672AA929D851E443C2FB1CCCE265121A32835CD56C9D8BEB42437BE38BFB42839D5B6283527B1243545C92E3835D5463F11A14A3F29B1383BB50453424F4F3F3D3F2F55DF1821A50F321F00CB243899',X'78019D8EC10AC2301005FF65CF8B2B3D1644F0374A91D8AE464C93907D7B2AFEBB203D7A289E871966182802B517B158EA016A90253CB3D456669F20DDD9B15CAD789BF4D43405E84C4C1B265EC9A2A63BF574A1371F19CD95B3A734F28FF42DD84BF1BFFF5D7B94ACD2ED8B8C1FB3E84D51');
INSERT INTO "snapshots" VALUES(12,2,'product',0,5,1600000006.0625,'http://shop.test/main/product/6','text/html; charset=utf-8',NULL,X'7801B3C930B4734ACC4E2D522F5678BE7BFF8B9E6D0A6636FA40419B0285E49CC4E2625BA5E2EC5225BB0003A07001926841516672AA929D999E29583C2FB1CCCE265121A32835CD56C9C8BEB42437BE38BFB42839D5B6283527B1243545C92E3835D5463F11A14A3F29B1383BB50453424F4F3F3D3F2F55DF0821A50F321F00CB003897',X'78019D8EC10AC2301005FF65CF8B6BAF0511BFA31489ED6AC43409D9B7A7E2BF0BD2A387E2799861868122507B118BA51EA00659C2334B6D65F609D29D1DCBD58AB7494F4D5380CEC4B461E2952C6ABA534F177AF391D15C397B4A23FF48DF82BD14FFFBDFB547C92ADDBEC8F801B2034D4C');
INSERT INTO "snapshots" VALUES(13,2,'product',0,5,1600000006.0625,'http://shop.test/main/product/7','text/html; charset=utf-8',NULL,X'7801B3C930B4734ACC4E2D522F5678BE7BFF8B9E6D0AE636FA40419B0285E49CC4E2625BA5E2EC5225BB0003A07001926841516672AA929DA59E29583C2FB1CCCE265121A32835CD56C9C8BEB42437BE38BFB42839D5B6283527B1243545C92E3835D5463F11A14A3F29B1383BB50453424F4F3F3D3F2F55DF0821A50F321F00CD5F389C',X'78019D8EC10AC2301005FF65CF8B6BAF0511FC8D5224B6AB11D32464DF9E8AFF2E488F1E8AE7618619068A40ED452C967A801A6409CF2CB595D9274877762C572BDE263D354D013A13D3868957B2A8E94E3D5DE8CD474673E5EC298DFC237D0BF652FCEF7FD71E25AB74FB22E307B3004D4F');
INSERT INTO "snapshots" VALUES(14,2,'product',0,5,1600000006.0625,'http://shop.test/main/product/8','text/html; charset=utf-8',NULL,X'7801B3C930B4734ACC4E2D522F5678BE7BFF8B9E6D0A1636FA40419B0285E49CC4E2625BA5E2EC5225BB0003A07001926841516672AA929D859E29583C2FB1CCCE265121A32835CD56C9C8BEB42437BE38BFB42839D5B6283527B1243545C92E3835D5463F11A14A3F29B1383BB50453424F4F3F3D3F2F55DF0821A50F321F00CE0E389D',X'78019D8EC10AC2301005FF65CF8B6BAF0511BFA31489ED6AC43409D9B7A7E2BF0BD2A387E2799861868122507B118BA51EA00659C2334B6D65F609D29D1DCBD58AB7494F4D5380CEC4B461E2952C6ABA534F177AF391D15C397B4A23FF48DF82BD14FFFBDFB547C92ADDBEC8F801B2034D4C');
INSERT INTO "snapshots" VALUES(15,2,'product',0,5,1600000006.09375,'http://shop.test/main/product/9','text/html; charset=utf-8',NULL,X'7801B3C930B4734ACC4E2D522F5678BE7BFF8B9E6D0A9636FA40419B0285E49CC4E2625BA5E2EC5225BB0003A07001926841516672AA929DA1A19E2958222FB1CCCE265121A32835CD56C9C8BEB42437BE38BFB42839D5B6283527B1243545C92E3835D5463F11A14A3F29B1383BB50453424F4F3F3D3F2F55DF0821A50F321F00F76538C9',X'78019D8EC10AC2301005FF65CF8B6BAF0511FC8D5224B6AB11D32464DF9E8AFF2E488F1E8AE7618619068A40ED452C967A801A6409CF2CB595D9274877762C572BDE263D354D013A13D3868957B2A8E94E3D5DE8CD474673E5EC298DFC237D0BF652FCEF7FD71E25AB74FB22E307B3004D4F');
INSERT INTO "snapshots" VALUES(16,2,'product',0,5,1600000006.09375,'http://shop.test/main/product/10','text/html; charset=utf-8',NULL,X'7801B3C930B4734ACC4E2D522F5678BE7BFF8B9E6D0A860636FA40519B0285E49CC4E2625BA5E2EC5225BB00907001926841516672AA929DA1819E2958222FB1CCCE265121A32835CD56C9C8BEB42437BE38BFB42839D5B6283527B1243545C92E3835D5463F11A14A3F29B1383BB50453424F4F3F3D3F2F55DF0821A50F321F00139038E8',X'78019D8EC10AC2301005FF65CF8B6BAF0511BFA31489ED6AC43409D9B7A7E2BF0BD2A387E2799861868122507B118BA51EA00659C2334B6D65F609D29D1DCBD58AB7494F4D5380CEC4B461E2952C6ABA534F177AF391D15C397B4A23FF48DF82BD14FFFBDFB547C92ADDBEC8F801B2034D4C');
INSERT INTO "snapshots" VALUES(17,2,'product',0,5,1600000006.09375,'http://shop.test/main/product/11','text/html; charset=utf-8',NULL,X'7801B3C930B4734ACC4E2D522F5678BE7BFF8B9E6D0A868636FA40519B0285E49CC4E2625BA5E2EC5225BB00907001926841516672AA929DA1B19E2958222FB1CCCE265121A32835CD56C9C8BEB42437BE38BFB42839D5B6283527B1243545C92E3835D5463F11A14A3F29B1383BB50453424F4F3F3D3F2F55DF0821A50F321F0015F138ED',X'78019D8EC10AC2301005FF65CF8B6BAF0511FC8D5224B6AB11D32464DF9E8AFF2E488F1E8AE7618619068A40ED452C967A801A6409CF2CB595D9274877762C572BDE263D354D013A13D3868957B2A8E94E3D5DE8CD474673E5EC298DFC237D0BF652FCEF7FD71E25AB74FB22E307B3004D4F');
INSERT INTO "snapshots" VALUES(18,2,'product',0,5,1600000006.09375,'http://shop.test/main/product/12','text/html; charset=utf-8',NULL,X'7801B3C930B4734ACC4E2D522F5678BE7BFF8B9E6D0A864636FA40519B0285E49CC4E2625BA5E2EC5225BB00907001926841516672AA929DA1919E2958222FB1CCCE265121A32835CD56C9C8BEB42437BE38BFB42839D5B6283527B1243545C92E3835D5463F11A14A3F29B1383BB50453424F4F3F3D3F2F55DF0821A50F321F0016A238EE',X'78019D8EC10AC2301005FF65CF8B6BAF0511BFA31489ED6AC43409D9B7A7E2BF0BD2A387E2799861868122507B118BA51EA00659C2334B6D65F609D29D1DCBD58AB7494F4D5380CEC4B461E2952C6ABA534F177AF391D15C397B4A23FF48DF82BD14FFFBDFB547C92ADDBEC8F801B2034D4C');
INSERT INTO "snapshots" VALUES(20,3,'front',0,4,1600000004.625,'http://news.test/','text/html; charset=utf-8',NULL,X'7801B3C928C9CDB1B349CA4FA9B4B3C930B4F34B2D2FB6D107326C1215328A52D36C95F48B4BF28B2AF50D94EC602C1BFD443B05747943B8BC21567923B8BC11567963B8BC31445E1FE2267DB003016D2C34AF',X'78018B8E56CA282929B0D2D7CF4B2D2FD62B492D2ED12F2EC92FAAD43750D25102B39474F24A7372740C744A8A4A53C1EC581D9CBA0CC9D26544962E633CBA62011F1F4B97');
INSERT INTO "snapshots" VALUES(21,3,'story',0,4,1600000004.65625,'http://news.test/story/0','text/html; charset=utf-8',NULL,X'7801B3C930B40B2EC92FAA5430B0D107B26D0A149273128B8B6D95922A7332F35295ECC28B324B528B40D205760059D60ED1',NULL);
INSERT INTO "snapshots" VALUES(22,3,'story',0,4,1600000004.65625,'http://news.test/story/1','text/html; charset=utf-8',NULL,X'7801B3C930B40B2EC92FAA5430B4D107B26D0A149273128B8B6D95922A7332F35295ECC28B324B528B40D205760059FF0ED3',NULL);
INSERT INTO "snapshots" VALUES(23,3,'story',0,4,1600000004.65625,'http://news.test/story/2','text/html; charset=utf-8',NULL,X'7801B3C930B40B2EC92FAA5430B2D107B26D0A149273128B8B6D95922A7332F35295ECC28B324B528B40D20576005A280ED5',NULL);
INSERT INTO "snapshots" VALUES(24,3,'story',0,4,1600000004.65625,'http://news.test/story/3','text/html; charset=utf-8',NULL,X'7801B3C930B40B2EC92FAA5430B6D107B26D0A149273128B8B6D95922A7332F35295ECC28B324B528B40D20576005A510ED7',NULL);
INSERT INTO "snapshots" VALUES(25,2,'product',0,6,1600000008.09375,'http://shop.test/main/product/98','text/html; charset=utf-8',NULL,X'7801B3C930B4734ACC4E2D522F5678BE7BFF8B9E6D0A961636FA40519B0285E49CC4E2625BA5E2EC5225BB00907001926841516672AA929DA5859E2958222FB1CCCE265121A32835CD56C9D8BEB42437BE38BFB42839D5B6283527B1243545C92E3835D5463F11A14A3F29B1383BB50453424F4F3F3D3F2F55DF1821A50F321F002C9F391A',X'7801958E410A80300C04FFD27330E251101F22225583156B5BDACDFF05F12882B78165961906E380D4321717530529E0D3EE81538EAB2EE0A6579C53899A17E9B2780B590D99673614D47BAA0959E5E6915E1E675B0EC16FED0ED962106E3EDDF10299244658');
INSERT INTO "snapshots" VALUES(27,2,'product',0,5,1600000006.09375,'http://shop.test/main/product/13','text/html; charset=utf-8',NULL,X'7801B3C930B4734ACC4E2D522F5678BE7BFF8B9E6D0A86C636FA40519B0285E49CC4E2625BA5E2EC5225BB00907001926841516672AA929DA1A99E2958222FB1CCCE265121A32835CD56C9C8BEB42437BE38BFB42839D5B6283527B1243545C92E3835D5463F11A14A3F29B1383BB50453424F4F3F3D3F2F55DF0821A50F321F00190338F3',NULL);
CREATE TABLE tasks (
    id TEXT PRIMARY KEY,
    version INTEGER NOT NULL,
    imported TEXT,  
    folder TEXT,    
    error TEXT      
);
INSERT INTO "tasks" VALUES('shop',2,'405015bc0f0ecc29c143a9a0811deadd5dd58c021f15dc93a4b7a9c8dc64ed73',NULL,NULL);
INSERT INTO "tasks" VALUES('news',3,'3a18e3bdd6bb1328d2f8ef5bd465afd4a3ab78d5a8cd176a08d67009023c58ed',NULL,NULL);
CREATE TABLE ticks (
    run BIGINT NOT NULL,
    at BIGINT NOT NULL,
    pages INTEGER NOT NULL,
    items INTEGER NOT NULL,
    errors INTEGER NOT NULL,
    PRIMARY KEY (run, at)
);
INSERT INTO "ticks" VALUES(1,1600000001,3,2,1);
INSERT INTO "ticks" VALUES(2,1600000002,14,12,1);
INSERT INTO "ticks" VALUES(3,1600000003,5,4,0);
INSERT INTO "ticks" VALUES(4,1600000004,5,4,0);
INSERT INTO "ticks" VALUES(5,1600000006,15,13,1);
INSERT INTO "ticks" VALUES(6,1600000007,1,0,0);
INSERT INTO "ticks" VALUES(6,1600000008,5,4,0);
CREATE TABLE unloaded (
    task TEXT PRIMARY KEY,
    folder TEXT NOT NULL,
    error TEXT NOT NULL
);
CREATE TABLE urls (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    dataset BIGINT NOT NULL,
    key TEXT NOT NULL,
    url TEXT NOT NULL,
    page TEXT NOT NULL,
    host TEXT NOT NULL,
    carry TEXT,
    extra TEXT,
    priority INTEGER NOT NULL,
    depth INTEGER NOT NULL,
    parent BIGINT,
    run BIGINT,  
    added INTEGER NOT NULL DEFAULT 0,
    removed INTEGER NOT NULL DEFAULT 0,
    state TEXT NOT NULL DEFAULT 'pending',
    reason TEXT,
    attempts INTEGER NOT NULL DEFAULT 0,
    expiries INTEGER NOT NULL DEFAULT 0,
    gone INTEGER NOT NULL DEFAULT 0,  
    again DOUBLE PRECISION,           
    kept BIGINT NOT NULL DEFAULT 0,   
    fetched DOUBLE PRECISION,
    signature TEXT,  
    etag TEXT,
    last_modified TEXT,
    digest TEXT,
    echoes INTEGER NOT NULL DEFAULT 0,  
    watched TEXT,
    links BLOB,
    UNIQUE (dataset, key)
);
INSERT INTO "urls" VALUES(1,1,'7f51dec4003b6e06d2a69b78ea931925','http://shop.test/outlet/list?page=1','list','shop.test:80',NULL,NULL,0,0,NULL,1,0,0,'done',NULL,1,0,0,NULL,0,1600000001.1875,'6581f8742356248c08e1e511be27cb4d',NULL,NULL,'8ef67cc2177ac5150f44303be00121d4',0,NULL,X'78018B8E56CA282929B0D2D72FCEC82FD02B492D2ED1CF2F2DC9492DD12F28CA4F294D2ED13750D25182B29574AA958A335273D294AC941C956A750C744A8A4A5375F24A73726275089B6488DD24273493620127B13347');
INSERT INTO "urls" VALUES(2,1,'f60a9ac1bda91cd628fab13016cfe845','http://shop.test/outlet/product/0','product','shop.test:80','{"shelf":"A"}',NULL,0,1,1,1,0,0,'done',NULL,1,0,0,NULL,0,1600000001.21875,'10dc005cf841f17d8a65bee7b1432e89','"0.5-0"',NULL,'a01b072679e50f5847fe9263c813ade4',0,NULL,X'78019D8EC10AC2400C05FF25E760F65C10F13B4A91DA46178CCDB2793989FFEEA5470FE2799861C6912AD00691A8DE0ED08078C214D2BAAFB940CA29F1BC84675FF4D8D566E84A4C3B267E5154B51B0D74A63717464FE52DCD26FE12BFCEF150FCEFEF7377DF54CA6F99E903342F4F3A');
INSERT INTO "urls" VALUES(3,1,'0549a8d17fa962b8e88a097adabbaf38','http://shop.test/outlet/product/1','product','shop.test:80','{"shelf":"B"}',NULL,0,1,1,1,0,0,'done',NULL,1,0,0,NULL,0,1600000001.21875,'951833d87a4547d8020c9c292842a9dd','"2.5-0"',NULL,'051bfc56a8263acd49486e4642d3dbfe',0,NULL,X'78019D8EC10AC2400C05FF25E760F65C10C1DF28456A1B5D3036CBE6E524FEBB971E3D88E761861947AA401B44A27A3B4003E2095348EBBEE60229A7C4F3129E7DD163579BA12B31ED98F84551D56E34D099DE5C183D95B7349BF84BFC3AC743F1BFBFCFDD7D5329BF65A60F35304F3D');
INSERT INTO "urls" VALUES(4,1,'956d155854a68f1b9b18ccad82c122fa','http://shop.test/outlet/gone/0','product','shop.test:80','{"shelf":"A"}',NULL,0,2,2,1,0,0,'failed','HTTP 404',1,0,1,NULL,0,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "urls" VALUES(5,2,'33608c4fcfa167bcae5bf795b83a41b2','http://shop.test/main/list?page=1','list','shop.test:80',NULL,NULL,0,0,NULL,6,0,0,'done',NULL,1,0,0,NULL,0,1600000007.96875,'6581f8742356248c08e1e511be27cb4d',NULL,NULL,'0e47206abdae93dbe48cf8a24cbba6aa',0,NULL,X'780195D24D0AC2301086E1BBCC3A98C65A7F02227A8DD2456C276D21A6A149DD48EF6E2B2E07747619020FEFE22B4BE8520A5ACAD80D61933026F930BD97611C9AA94E320701DF378817C40E9D050D37984526D238A1F0937395F8E5EC68E7CA750ADA61F7EC6987DD73A01D76CF9176D83D27DA61F7A88C86D8414AD110BF684B437F17B93EA64B302D9E5769BDE033DE65C8D6B888CBBC97DFDEB7A097A1237AD025345951AB536E2DE6D95D35162A014FE32604BD0E7F9EABEA0DD6EF1A92');
INSERT INTO "urls" VALUES(6,2,'3873811e913a7b7b892d5b7fecc04c22','http://shop.test/main/list?page=2','list','shop.test:80',NULL,'{"paging":{"seen":["d05c193ffe30b1df"],"value":null}}',0,0,5,6,0,0,'done',NULL,1,0,0,NULL,0,1600000008.09375,'6581f8742356248c08e1e511be27cb4d',NULL,NULL,'d2973edb74c4ac373690e7ee8b1cc129',0,NULL,X'78018B8E56CA282929B0D2D72FCEC82FD02B492D2ED1CF4DCCCCD32F28CA4F294D2ED1373456D25182729474AA958A335273D294AC949C946A750C744A8A4A5375F24A73726275081A6482DD2047348362017A1931BF');
INSERT INTO "urls" VALUES(7,2,'693e9ecd26dec92e982cbb19548a4f8f','http://shop.test/main/product/1','product','shop.test:80','{"shelf":"B"}',NULL,0,1,5,2,0,0,'done',NULL,1,0,0,NULL,0,1600000002.40625,NULL,'"2.5-1"',NULL,'051bfc56a8263acd49486e4642d3dbfe',0,NULL,X'78019D8EC10AC2301005FF65CF8B6BAF0511FC8D5224B6AB11D32464DF9E8AFF2E488F1E8AE7618619068A40ED452C967A801A6409CF2CB595D9274877762C572BDE263D354D013A13D3868957B2A8E94E3D5DE8CD474673E5EC298DFC237D0BF652FCEF7FD71E25AB74FB22E307B3004D4F');
INSERT INTO "urls" VALUES(8,2,'819773470af7b47cd24451f40d4ee68f','http://shop.test/main/product/2','product','shop.test:80','{"shelf":"A"}',NULL,0,1,5,5,0,0,'done',NULL,1,0,0,NULL,0,1600000006.0625,'c71cdb415fc0e2002a015a2fe832a3e9','"2.5-2"',NULL,'b73e11b44cca356bf6907580b06d388a',0,NULL,X'78019D8EC10AC2301005FF65CF8B2B3D1644FC8E5224B6AB11D32464DF9E8AFF2E488F1E8AE7618619068A40ED452C967A801A6409CF2CB595D9274877762C572BDE263D354D013A13D3868957B2A8E94E3D5DE8CD474673E5EC298DFC237D0BF652FCEF7FD71E25AB74FB22E307B2EB4D4E');
INSERT INTO "urls" VALUES(9,2,'0c30412d199ffe80e69fe292b66a624f','http://shop.test/main/product/3','product','shop.test:80','{"shelf":"B"}',NULL,0,1,5,6,0,0,'done',NULL,1,0,0,NULL,0,1600000008.09375,'5b6f03bc0814c7bcc18081068f1a0746','"6.5-3"',NULL,'06d6165f92665605988bf0a2f2dd56b8',0,NULL,X'78019D8EC10AC2301005FF65CF8B2BF45610C1DF284562BB1A314D42F6EDA9F8EF82F4E8A1781E669861A008D45EC462A907A84196F0CC525B997D827467C772B5E26DD253D314A033316D9878258B9AEED4D385DE7C643457CE9ED2C83FD2B7602FC5FFFE77ED51B24AB72F327E00B4D04D53');
INSERT INTO "urls" VALUES(10,2,'fa831fbb0e26ed9ce628277553e405f8','http://shop.test/main/product/4','product','shop.test:80','{"shelf":"A"}',NULL,0,1,5,6,0,0,'done',NULL,1,0,0,NULL,0,1600000008.09375,'c71cdb415fc0e2002a015a2fe832a3e9','"4.5-3"',NULL,'454cb236a5019689f0aa46a34ce247b3',0,NULL,X'78019D8EC10AC2301005FF65CF8B2BF45610F13B4A91D8AE464C93907D7B2AFEBB203D7A289E871966182802B517B158EA016A90253CB3D456669F20DDD9B15CAD789BF4D43405E84C4C1B265EC9A2A63BF574A1371F19CD95B3A734F28FF42DD84BF1BFFF5D7B94ACD2ED8B8C1FB3D34D50');
INSERT INTO "urls" VALUES(11,2,'495f650367f08dd8634a44b2f442d5d3','http://shop.test/main/product/5','product','shop.test:80','{"shelf":"B"}',NULL,0,1,5,6,0,0,'done',NULL,1,0,0,NULL,0,1600000008.09375,'5b6f03bc0814c7bcc18081068f1a0746','"8.5-3"',NULL,'94ef60807ffe2a030f82b6d6fb5df8c2',0,NULL,X'78019D8EC10AC2301005FF65CF8B2BF45610C1DF284562BB1A314D42F6EDA9F8EF82F4E8A1781E669861A008D45EC462A907A84196F0CC525B997D827467C772B5E26DD253D314A033316D9878258B9AEED4D385DE7C643457CE9ED2C83FD2B7602FC5FFFE77ED51B24AB72F327E00B4D04D53');
INSERT INTO "urls" VALUES(12,2,'3af311485d9070719e08dabd5a3d79d1','http://shop.test/main/product/6','product','shop.test:80','{"shelf":"A"}',NULL,0,1,5,6,0,0,'pending',NULL,1,0,0,NULL,0,1600000006.0625,'c71cdb415fc0e2002a015a2fe832a3e9','"6.5-2"',NULL,'5478d837bef2fa5ef16503794af127ec',0,NULL,X'78019D8EC10AC2301005FF65CF8B2B3D1644FC8E5224B6AB11D32464DF9E8AFF2E488F1E8AE7618619068A40ED452C967A801A6409CF2CB595D9274877762C572BDE263D354D013A13D3868957B2A8E94E3D5DE8CD474673E5EC298DFC237D0BF652FCEF7FD71E25AB74FB22E307B2EB4D4E');
INSERT INTO "urls" VALUES(13,2,'234234cbbb4e4da595a3214346e740cf','http://shop.test/main/product/7','product','shop.test:80','{"shelf":"B"}',NULL,0,1,5,6,0,0,'pending',NULL,1,0,0,NULL,0,1600000006.0625,'5b6f03bc0814c7bcc18081068f1a0746','"9.5-2"',NULL,'dbc26631190d7cf1d0a43d3372a9c269',0,NULL,X'78019D8EC10AC2301005FF65CF8B2B3D1644F0374A91D8AE464C93907D7B2AFEBB203D7A289E871966182802B517B158EA016A90253CB3D456669F20DDD9B15CAD789BF4D43405E84C4C1B265EC9A2A63BF574A1371F19CD95B3A734F28FF42DD84BF1BFFF5D7B94ACD2ED8B8C1FB3E84D51');
INSERT INTO "urls" VALUES(14,2,'971284ad28de2faff7c897d56f1a1812','http://shop.test/main/product/8','product','shop.test:80','{"shelf":"A"}',NULL,0,1,5,6,0,0,'pending',NULL,1,0,0,NULL,0,1600000006.0625,'c71cdb415fc0e2002a015a2fe832a3e9','"8.5-2"',NULL,'57bfeff3e00151c02b6c7d72030f515e',0,NULL,X'78019D8EC10AC2301005FF65CF8B2B3D1644FC8E5224B6AB11D32464DF9E8AFF2E488F1E8AE7618619068A40ED452C967A801A6409CF2CB595D9274877762C572BDE263D354D013A13D3868957B2A8E94E3D5DE8CD474673E5EC298DFC237D0BF652FCEF7FD71E25AB74FB22E307B2EB4D4E');
INSERT INTO "urls" VALUES(15,2,'4c17a664e424ac1382c9418fde995a7f','http://shop.test/main/product/9','product','shop.test:80','{"shelf":"B"}',NULL,0,1,5,6,0,0,'pending',NULL,1,0,0,NULL,0,1600000006.09375,'5b6f03bc0814c7bcc18081068f1a0746','"11.5-2"',NULL,'e69c79b94a4adfbe61d6e130fee59930',0,NULL,X'78019D8EC10AC2301005FF65CF8B2B3D1644F0374A91D8AE464C93907D7B2AFEBB203D7A289E871966182802B517B158EA016A90253CB3D456669F20DDD9B15CAD789BF4D43405E84C4C1B265EC9A2A63BF574A1371F19CD95B3A734F28FF42DD84BF1BFFF5D7B94ACD2ED8B8C1FB3E84D51');
INSERT INTO "urls" VALUES(16,2,'b2b7970b59724f43a6f93cc699427e86','http://shop.test/main/product/10','product','shop.test:80','{"shelf":"A"}',NULL,0,1,5,6,0,0,'pending',NULL,1,0,0,NULL,0,1600000006.09375,'c71cdb415fc0e2002a015a2fe832a3e9','"10.5-2"',NULL,'e1abed6de914085f224b65b62d7c47f6',0,NULL,X'78019D8EC10AC2301005FF65CF8B2B3D1644FC8E5224B6AB11D32464DF9E8AFF2E488F1E8AE7618619068A40ED452C967A801A6409CF2CB595D9274877762C572BDE263D354D013A13D3868957B2A8E94E3D5DE8CD474673E5EC298DFC237D0BF652FCEF7FD71E25AB74FB22E307B2EB4D4E');
INSERT INTO "urls" VALUES(17,2,'94a0c55300a87311e57a5a2c200bec95','http://shop.test/main/product/11','product','shop.test:80','{"shelf":"B"}',NULL,0,1,5,6,0,0,'pending',NULL,1,0,0,NULL,0,1600000006.09375,'5b6f03bc0814c7bcc18081068f1a0746','"13.5-2"',NULL,'ab6de22052d5b268c4df70519e73709d',0,NULL,X'78019D8EC10AC2301005FF65CF8B2B3D1644F0374A91D8AE464C93907D7B2AFEBB203D7A289E871966182802B517B158EA016A90253CB3D456669F20DDD9B15CAD789BF4D43405E84C4C1B265EC9A2A63BF574A1371F19CD95B3A734F28FF42DD84BF1BFFF5D7B94ACD2ED8B8C1FB3E84D51');
INSERT INTO "urls" VALUES(18,2,'43e8bbe260122a74ad12fd8246e24c58','http://shop.test/main/product/12','product','shop.test:80','{"shelf":"A"}',NULL,0,1,5,6,0,0,'pending',NULL,1,0,0,NULL,0,1600000006.09375,'c71cdb415fc0e2002a015a2fe832a3e9','"12.5-2"',NULL,'fcf8dc3a07f3b082a00f399c6ed19f57',0,NULL,X'78019D8EC10AC2301005FF65CF8B2B3D1644FC8E5224B6AB11D32464DF9E8AFF2E488F1E8AE7618619068A40ED452C967A801A6409CF2CB595D9274877762C572BDE263D354D013A13D3868957B2A8E94E3D5DE8CD474673E5EC298DFC237D0BF652FCEF7FD71E25AB74FB22E307B2EB4D4E');
INSERT INTO "urls" VALUES(19,2,'82d770cd915b96d5ec0eed1853c7d736','http://shop.test/main/gone/1','product','shop.test:80','{"shelf":"B"}',NULL,0,2,7,2,0,0,'failed','HTTP 404',1,0,1,NULL,0,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "urls" VALUES(20,3,'4bf79f031b9273298bd719d8d8562ec0','http://news.test/','front','news.test:80',NULL,NULL,0,0,NULL,4,0,0,'done',NULL,1,0,0,NULL,0,1600000004.625,'d774ff46a908a4316877c856e35e2d84',NULL,NULL,'a83e923bb199db3e18af205ad2cb12e2',0,NULL,X'78018B8E56CA282929B0D2D7CF4B2D2FD62B492D2ED12F2EC92FAAD43750D25102B39474F24A7372740C744A8A4A53C1EC581D9CBA0CC9D26544962E633CBA62011F1F4B97');
INSERT INTO "urls" VALUES(21,3,'dfd6a04c9fe5cfc02217644930ef5aae','http://news.test/story/0','story','news.test:80',NULL,NULL,0,1,20,4,0,0,'done',NULL,1,0,0,NULL,0,1600000004.65625,NULL,NULL,NULL,'',0,NULL,NULL);
INSERT INTO "urls" VALUES(22,3,'8ae8c14a16934f775df22ba6a2bf6d7d','http://news.test/story/1','story','news.test:80',NULL,NULL,0,1,20,4,0,0,'done',NULL,1,0,0,NULL,0,1600000004.65625,NULL,NULL,NULL,'',0,NULL,NULL);
INSERT INTO "urls" VALUES(23,3,'5e3546488632c582f2410eda1e61e09e','http://news.test/story/2','story','news.test:80',NULL,NULL,0,1,20,4,0,0,'done',NULL,1,0,0,NULL,0,1600000004.65625,NULL,NULL,NULL,'',0,NULL,NULL);
INSERT INTO "urls" VALUES(24,3,'0b971c6922f350ec7a121d042580320a','http://news.test/story/3','story','news.test:80',NULL,NULL,0,1,20,4,0,0,'done',NULL,1,0,0,NULL,0,1600000004.65625,NULL,NULL,NULL,'',0,NULL,NULL);
INSERT INTO "urls" VALUES(25,2,'896772318a5c809ee3164e0fcac02c94','http://shop.test/main/product/98','product','shop.test:80',NULL,NULL,0,0,NULL,6,1,0,'done',NULL,1,0,0,NULL,0,1600000008.09375,'ecf3d7df9b804a2d7a93da59febf872e','"98.5-3"',NULL,'c4cc1ea9c65300d65f80e1afc6c9d098',0,NULL,X'7801958E410A80300C04FFD273308237417C8888540D56AC6D6937FF17C4A308DE06965966188C0352CB5C5C4C15A4804FBB074E39AEBA809B5E714E256A5EA4CBE22D6435649ED95050EFA92664959B477A799C6D3904BFB53B648B41B8F974C70B99E8465A');
INSERT INTO "urls" VALUES(26,2,'88528ea486084953ea5caa878afee95a','http://shop.test/main/gone/2','product','shop.test:80',NULL,NULL,0,1,25,5,0,0,'failed','HTTP 404',1,0,1,NULL,5,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "urls" VALUES(27,2,'08133c91f614645e2b0be7a817a0b036','http://shop.test/main/product/13','product','shop.test:80','{"shelf":"B"}',NULL,0,1,6,6,0,0,'pending',NULL,1,0,0,NULL,0,1600000006.09375,'5b6f03bc0814c7bcc18081068f1a0746','"15.5-2"',NULL,'c8cb0b2cc58c0d1bbe3fdaa86e7a658b',0,NULL,X'78019D8EC10AC2301005FF65CF8B2B3D1644F0374A91D8AE464C93907D7B2AFEBB203D7A289E871966182802B517B158EA016A90253CB3D456669F20DDD9B15CAD789BF4D43405E84C4C1B265EC9A2A63BF574A1371F19CD95B3A734F28FF42DD84BF1BFFF5D7B94ACD2ED8B8C1FB3E84D51');
INSERT INTO "urls" VALUES(28,2,'459802043ff7639716f2f7b53ac899d3','http://shop.test/main/gone/3','product','shop.test:80',NULL,NULL,0,1,25,6,0,0,'pending',NULL,0,0,0,NULL,0,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "urls" VALUES(29,2,'97951706bd1d0d39211787320751b0cf','http://shop.test/main/product/14','product','shop.test:80','{"shelf":"A"}',NULL,0,1,6,6,0,0,'pending',NULL,0,0,0,NULL,0,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO "urls" VALUES(30,2,'d11e60cf50743d0f77744719346cfcd5','http://shop.test/main/product/99','product','shop.test:80',NULL,NULL,0,0,NULL,6,1,0,'pending',NULL,0,0,0,NULL,0,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL);
CREATE TABLE versions (
    task TEXT NOT NULL REFERENCES tasks (id),
    number INTEGER NOT NULL,
    main TEXT NOT NULL,
    files TEXT NOT NULL,
    digest TEXT NOT NULL,
    origin TEXT NOT NULL,
    created DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (task, number)
);
INSERT INTO "versions" VALUES('shop',1,'shop.yaml','{"shop.yaml":"extends: _common.yaml\nparams: {branch: main}\nstart: http://shop.test/${branch}/list?page=1\nscope: {deny: /basket}\noutputs:\n  - webhook: http://hook.test/changes\npages:\n  list:\n    follow: {each: li, css: a, to: product, carry: {shelf: .shelf}}\n    next: a.next\n  product:\n    match: /product/\n    key: sku\n    follow: nav a\n    fields:\n      sku: .sku\n      price: {css: .price, as: number}\n","_common.yaml":"fetch: {delay: 0, concurrency: 1, retries: 0}\nretention: forever\narchive: all\n"}','d76cd7902df1ba044210e718466d688d3b33e0dd82fdf00abbc69d87a0567543','file',1600000001.125);
INSERT INTO "versions" VALUES('news',1,'news.yaml','{"news.yaml":"extends: _common.yaml\nstart: http://news.test/\npages:\n  front:\n    follow: {css: a, to: story}\n  story:\n    fields:\n      title: h1\n      author: .author\n","_common.yaml":"fetch: {delay: 0, concurrency: 1, retries: 0}\nretention: forever\narchive: all\n"}','c9f7f888344eae72a478864a044aebba0d5754e429cd14d3298efe9cb4ac21f6','file',1600000003.375);
INSERT INTO "versions" VALUES('shop',2,'shop.yaml','{"shop.yaml":"extends: _common.yaml\nparams: {branch: main}\nstart: http://shop.test/${branch}/list?page=1\nscope: {deny: /basket}\noutputs:\n  - webhook: http://hook.test/changes\npages:\n  list:\n    follow: {each: li, css: a, to: product, carry: {shelf: .shelf}}\n    next: a.next\n  product:\n    match: /product/\n    key: sku\n    follow: nav a\n    fields:\n      sku: .sku\n      price: {css: .price, as: number}\n      name: h1\n","_common.yaml":"fetch: {delay: 0, concurrency: 1, retries: 0}\nretention: forever\narchive: all\n"}','405015bc0f0ecc29c143a9a0811deadd5dd58c021f15dc93a4b7a9c8dc64ed73','file',1600000005.125);
INSERT INTO "versions" VALUES('news',2,'news.yaml','{"news.yaml":"extends: _common.yaml\nstart: http://news.test/\npages:\n  front:\n    follow: {css: a, to: story}\n  story:\n    fields:\n      title: h1\n      author: .author\n      mistake: h2\n","_common.yaml":"fetch: {delay: 0, concurrency: 1, retries: 0}\nretention: forever\narchive: all\n"}','3a18e3bdd6bb1328d2f8ef5bd465afd4a3ab78d5a8cd176a08d67009023c58ed','push',1600000006.5625);
INSERT INTO "versions" VALUES('news',3,'news.yaml','{"news.yaml":"extends: _common.yaml\nstart: http://news.test/\npages:\n  front:\n    follow: {css: a, to: story}\n  story:\n    fields:\n      title: h1\n      author: .author\n","_common.yaml":"fetch: {delay: 0, concurrency: 1, retries: 0}\nretention: forever\narchive: all\n"}','c9f7f888344eae72a478864a044aebba0d5754e429cd14d3298efe9cb4ac21f6','rollback',1600000007.03125);
CREATE TABLE workers (
    id TEXT PRIMARY KEY,
    machine TEXT NOT NULL,
    pid BIGINT NOT NULL,
    started DOUBLE PRECISION NOT NULL,
    seen DOUBLE PRECISION NOT NULL,
    pages BIGINT NOT NULL DEFAULT 0
);
INSERT INTO "workers" VALUES('worker.test-9236-7a9762','worker.test/4026531836',9236,1600000007.9375,1600000007.9375,6);
CREATE UNIQUE INDEX runs_unfinished ON runs (dataset) WHERE ended IS NULL;
CREATE INDEX runs_by_dataset ON runs (dataset, idle, id);
CREATE INDEX urls_by_dataset ON urls (dataset, id);
CREATE INDEX urls_by_state ON urls (dataset, state, id);
CREATE INDEX urls_added ON urls (dataset, id) WHERE added = 1;
CREATE INDEX urls_added_skipped ON urls (dataset, page) WHERE added = 1 AND state = 'skipped';
CREATE INDEX urls_with_extra ON urls (dataset, substr(url, 1, 500)) WHERE extra IS NOT NULL;
CREATE INDEX urls_again ON urls (dataset, again) WHERE again IS NOT NULL;
CREATE INDEX urls_watched ON urls (dataset) WHERE watched IS NOT NULL AND parent IS NULL;
CREATE INDEX urls_to_keep ON urls (dataset, kept) WHERE kept < 0;
CREATE INDEX queue_by_run ON queue (run, url);
CREATE INDEX queue_ready ON queue (run, host, priority DESC, url) WHERE due = 0;
CREATE INDEX queue_due ON queue (run, due) WHERE due > 0;
CREATE INDEX queue_by_worker ON queue (worker) WHERE worker IS NOT NULL;
CREATE INDEX queue_by_host ON queue (host, worker) WHERE worker IS NOT NULL;
CREATE INDEX lanes_by_wake ON lanes (run, wake);
CREATE INDEX items_by_dataset ON items (dataset, id);
CREATE INDEX items_by_url ON items (url);
CREATE INDEX items_held ON items (dataset, id) WHERE held IS NOT NULL;
CREATE INDEX newcomers_by_dataset ON newcomers (dataset, id);
CREATE INDEX newcomers_by_url ON newcomers (url);
CREATE INDEX baselines_by_dataset ON baselines (dataset);
CREATE INDEX changes_by_run ON changes (run, seq);
CREATE INDEX changes_by_item ON changes (dataset, item, seq);
CREATE INDEX snapshots_by_dataset ON snapshots (dataset, url);
CREATE INDEX snapshots_by_age ON snapshots (dataset, page, failed, fetched);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('datasets',8);
INSERT INTO "sqlite_sequence" VALUES('runs',6);
INSERT INTO "sqlite_sequence" VALUES('urls',30);
INSERT INTO "sqlite_sequence" VALUES('items',20);
COMMIT;
