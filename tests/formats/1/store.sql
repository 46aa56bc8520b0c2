-- Made-up test data, as bnqa stored it in format 1. Never edit it.
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('1');
CREATE TABLE audits (
	item_id VARCHAR NOT NULL, 
	dataset VARCHAR NOT NULL, 
	model VARCHAR NOT NULL, 
	label TEXT NOT NULL, 
	correct BOOLEAN NOT NULL, 
	exact BOOLEAN NOT NULL, 
	author VARCHAR NOT NULL, 
	CONSTRAINT pk_audits PRIMARY KEY (item_id, dataset), 
	CONSTRAINT fk_audits_item_id FOREIGN KEY(item_id) REFERENCES items (id)
);
CREATE TABLE document_sets (
	item_id VARCHAR NOT NULL, 
	"key" VARCHAR NOT NULL, 
	size INTEGER NOT NULL, 
	document_ids TEXT NOT NULL, 
	CONSTRAINT pk_document_sets PRIMARY KEY (item_id), 
	CONSTRAINT fk_document_sets_item_id FOREIGN KEY(item_id) REFERENCES items (id)
);
INSERT INTO "document_sets" VALUES('river','labelled',3,'["a8e146311d0db501dcf616c878011f24","51dfb135242421e0fa4a575a4c6d6a09","40f029adf8e4a07aae1a920aa4b4f91f"]');
CREATE TABLE documents (
	id VARCHAR NOT NULL, 
	page_id INTEGER, 
	title VARCHAR NOT NULL, 
	url TEXT, 
	revision_id BIGINT, 
	license TEXT, 
	see_also TEXT NOT NULL, 
	blocks TEXT NOT NULL, 
	text TEXT NOT NULL, 
	CONSTRAINT pk_documents PRIMARY KEY (id), 
	CONSTRAINT fk_documents_page_id FOREIGN KEY(page_id) REFERENCES pages (id)
);
INSERT INTO "documents" VALUES('51dfb135242421e0fa4a575a4c6d6a09',1,'বন্যা','https://bn.example.org/wiki/6',6,'CC BY-SA 4.0','[]','[{"kind":"paragraph","start":0,"end":55}]','বন্যা একটি দুর্যোগ। নীলগঙ্গার তীরে প্রতি বছর বন্যা হয়।');
INSERT INTO "documents" VALUES('a8e146311d0db501dcf616c878011f24',2,'নীলগঙ্গা','https://bn.example.org/wiki/1',1,'CC BY-SA 4.0','[]','[{"kind":"paragraph","start":0,"end":46},{"kind":"paragraph","start":47,"end":76}]','নীলগঙ্গা একটি নদী 🌊। এর দৈর্ঘ্য ২১০ কিলোমিটার।
বর্ষায় এর দুই কূল ডুবে যায়।');
INSERT INTO "documents" VALUES('40f029adf8e4a07aae1a920aa4b4f91f',NULL,'',NULL,NULL,'CC BY 4.0','[]','[{"kind":"paragraph","start":0,"end":46}]','নদীর কথা লিখছি। মাঝিরা বলেন এই জলপথ খুব লম্বা।');
INSERT INTO "documents" VALUES('0bd9cb5baac613db6a3e5ff53813bc16',3,'অমল সেন','https://bn.example.org/wiki/2',2,'CC BY-SA 4.0','[]','[{"kind":"paragraph","start":0,"end":61}]','অমল সেন একজন কবি। তাঁর জন্ম ১৯২০ সালে। তিনি ছয়টি বই লিখেছেন।');
INSERT INTO "documents" VALUES('cb9e5c8e0e2b95d62876854fe7fbe2c5',4,'লালগড়','https://bn.example.org/wiki/3',3,'CC BY-SA 4.0','[]','[{"kind":"paragraph","start":0,"end":55}]','লালগড় একটি দুর্গ। এটি ইট দিয়ে তৈরি। এর চারটি ফটক আছে।');
INSERT INTO "documents" VALUES('184ba6e73a64d5bf7d1430887ad61a2f',5,'সোনাপাখি','https://bn.example.org/wiki/4',4,'CC BY-SA 4.0','[]','[{"kind":"paragraph","start":0,"end":57}]','সোনাপাখি একটি পাখি। এরা পোকা খায়। এরা শীতে দক্ষিণে যায়।');
INSERT INTO "documents" VALUES('1ef084a61bffdf1b27efe3f75d39e29a',6,'পৌষের মেলা','https://bn.example.org/wiki/5',5,'CC BY-SA 4.0','[]','[{"kind":"paragraph","start":0,"end":162}]','পৌষের মেলা একটি উৎসব। এটি সাত দিন চলে। দূরের গ্রাম থেকে কুমোরেরা মাটির হাঁড়ি আর পুতুল নিয়ে আসেন। সন্ধ্যায় বটতলায় বাউল গানের আসর বসে এবং ভোর পর্যন্ত চলতে থাকে।');
CREATE TABLE flags (
	item_id VARCHAR NOT NULL, 
	question TEXT NOT NULL, 
	flags TEXT NOT NULL, 
	CONSTRAINT pk_flags PRIMARY KEY (item_id), 
	CONSTRAINT fk_flags_item_id FOREIGN KEY(item_id) REFERENCES items (id)
);
CREATE TABLE gold (
	item_id VARCHAR NOT NULL, 
	task VARCHAR NOT NULL, 
	state VARCHAR NOT NULL, 
	label_id INTEGER, 
	CONSTRAINT pk_gold PRIMARY KEY (item_id, task), 
	CONSTRAINT fk_gold_item_id FOREIGN KEY(item_id) REFERENCES items (id), 
	CONSTRAINT fk_gold_label_id FOREIGN KEY(label_id) REFERENCES labels (id)
);
INSERT INTO "gold" VALUES('river','single','settled',1);
INSERT INTO "gold" VALUES('river','multi','settled',2);
INSERT INTO "gold" VALUES('made','single','settled',3);
INSERT INTO "gold" VALUES('fort','single','settled',4);
INSERT INTO "gold" VALUES('bird','single','settled',5);
INSERT INTO "gold" VALUES('fair','single','settled',6);
CREATE TABLE hints (
	item_id VARCHAR NOT NULL, 
	task VARCHAR NOT NULL, 
	"key" VARCHAR NOT NULL, 
	document_ids TEXT NOT NULL, 
	ranking TEXT NOT NULL, 
	suggestion TEXT, 
	priority DOUBLE NOT NULL, 
	CONSTRAINT pk_hints PRIMARY KEY (item_id, task), 
	CONSTRAINT fk_hints_item_id FOREIGN KEY(item_id) REFERENCES items (id)
);
CREATE TABLE items (
	id VARCHAR NOT NULL, 
	origin VARCHAR NOT NULL, 
	question_source VARCHAR NOT NULL, 
	question_en TEXT, 
	en_title VARCHAR, 
	sidebar_title VARCHAR, 
	page_id INTEGER, 
	document_id VARCHAR, 
	question TEXT, 
	verified_by VARCHAR, 
	rejected VARCHAR, 
	dropped VARCHAR, 
	evidence TEXT, 
	CONSTRAINT pk_items PRIMARY KEY (id), 
	CONSTRAINT fk_items_page_id FOREIGN KEY(page_id) REFERENCES pages (id), 
	CONSTRAINT fk_items_document_id FOREIGN KEY(document_id) REFERENCES documents (id)
);
INSERT INTO "items" VALUES('river','nq','translated','question river',NULL,NULL,2,'a8e146311d0db501dcf616c878011f24','নীলগঙ্গা নদী কত লম্বা?','human',NULL,NULL,NULL);
INSERT INTO "items" VALUES('poet','nq','translated','question poet',NULL,NULL,3,'0bd9cb5baac613db6a3e5ff53813bc16','অমল সেন কবে জন্মান?','human',NULL,NULL,NULL);
INSERT INTO "items" VALUES('made','generated','generated',NULL,NULL,NULL,3,'0bd9cb5baac613db6a3e5ff53813bc16','তিনি কয়টি বই লিখেছেন?','human',NULL,NULL,NULL);
INSERT INTO "items" VALUES('fort','nq','translated','question fort',NULL,NULL,4,'cb9e5c8e0e2b95d62876854fe7fbe2c5','লালগড় কি ইটের তৈরি?','human',NULL,NULL,NULL);
INSERT INTO "items" VALUES('bird','nq','translated','question bird',NULL,NULL,5,'184ba6e73a64d5bf7d1430887ad61a2f','সোনাপাখি কয়টি ডিম পাড়ে?','human',NULL,NULL,NULL);
INSERT INTO "items" VALUES('fair','nq','translated','question fair',NULL,NULL,6,'1ef084a61bffdf1b27efe3f75d39e29a','পৌষের মেলা কত দিন চলে?','human',NULL,NULL,NULL);
CREATE TABLE labels (
	id INTEGER NOT NULL, 
	"key" VARCHAR NOT NULL, 
	item_id VARCHAR NOT NULL, 
	task VARCHAR NOT NULL, 
	question TEXT NOT NULL, 
	document_ids TEXT NOT NULL, 
	kind VARCHAR, 
	label TEXT, 
	made_by VARCHAR NOT NULL, 
	author VARCHAR NOT NULL, 
	adjudicates BOOLEAN NOT NULL, 
	suggestion_shown BOOLEAN NOT NULL, 
	seconds DOUBLE, 
	created_at DOUBLE NOT NULL, 
	CONSTRAINT pk_labels PRIMARY KEY (id), 
	CONSTRAINT uq_labels_key UNIQUE ("key"), 
	CONSTRAINT fk_labels_item_id FOREIGN KEY(item_id) REFERENCES items (id)
);
INSERT INTO "labels" VALUES(1,'0dbee3cf71e1189ed49f07ee89d9ce15','river','single','নীলগঙ্গা নদী কত লম্বা?','["a8e146311d0db501dcf616c878011f24"]','span','{"kind":"span","answers":[[32,45]],"summary":[[0,21,46]]}','human','first',0,0,NULL,1.79888031608517146107e+09);
INSERT INTO "labels" VALUES(2,'2681f811cb46217b9d2caa109237e938','river','multi','নীলগঙ্গা নদী কত লম্বা?','["a8e146311d0db501dcf616c878011f24","51dfb135242421e0fa4a575a4c6d6a09","40f029adf8e4a07aae1a920aa4b4f91f"]','summary_only','{"kind":"summary_only","summary":[[0,21,46],[2,16,46]]}','human','first',0,0,NULL,1.79888031609321641921e+09);
INSERT INTO "labels" VALUES(3,'6b4f6cf4d606e872741042e1bbff5104','made','single','তিনি কয়টি বই লিখেছেন?','["0bd9cb5baac613db6a3e5ff53813bc16"]','span','{"kind":"span","answers":[[44,49]],"summary":[[0,39,61]]}','model','first',0,0,NULL,1.79888031611195445061e+09);
INSERT INTO "labels" VALUES(4,'5a085abd7e7cfb77e2b91f6f595b2f4e','fort','single','লালগড় কি ইটের তৈরি?','["cb9e5c8e0e2b95d62876854fe7fbe2c5"]','yes','{"kind":"yes","summary":[[0,19,37]]}','human','first',0,0,NULL,1.79888031611500120166e+09);
INSERT INTO "labels" VALUES(5,'69e55e364cc11d16196973e7a135a478','bird','single','সোনাপাখি কয়টি ডিম পাড়ে?','["184ba6e73a64d5bf7d1430887ad61a2f"]','none','{"kind":"none"}','human','first',0,0,NULL,1.79888031611941218374e+09);
INSERT INTO "labels" VALUES(6,'b576c01f4727336ee4ba1b4817e96e5a','fair','single','পৌষের মেলা কত দিন চলে?','["1ef084a61bffdf1b27efe3f75d39e29a"]','span','{"kind":"span","answers":[[26,33]],"summary":[[0,22,38]]}','human','first',0,0,NULL,1.7988803161261339188e+09);
CREATE TABLE leaking_sets (
	item_id VARCHAR NOT NULL, 
	CONSTRAINT pk_leaking_sets PRIMARY KEY (item_id), 
	CONSTRAINT fk_leaking_sets_item_id FOREIGN KEY(item_id) REFERENCES items (id)
);
CREATE TABLE leases (
	id VARCHAR NOT NULL, 
	queue VARCHAR NOT NULL, 
	item_id VARCHAR NOT NULL, 
	author VARCHAR NOT NULL, 
	state VARCHAR NOT NULL, 
	question TEXT NOT NULL, 
	document_ids TEXT NOT NULL, 
	suggestion TEXT, 
	audited TEXT, 
	taken_at DOUBLE NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	finished_at DOUBLE, 
	seconds DOUBLE, 
	CONSTRAINT pk_leases PRIMARY KEY (id), 
	CONSTRAINT fk_leases_item_id FOREIGN KEY(item_id) REFERENCES items (id)
);
CREATE TABLE links (
	en_title VARCHAR NOT NULL, 
	bn_title VARCHAR, 
	reason VARCHAR, 
	checked_at DOUBLE NOT NULL, 
	CONSTRAINT pk_links PRIMARY KEY (en_title)
);
CREATE TABLE lookups (
	title VARCHAR NOT NULL, 
	target VARCHAR, 
	reason VARCHAR, 
	checked_at DOUBLE NOT NULL, 
	CONSTRAINT pk_lookups PRIMARY KEY (title)
);
CREATE TABLE notes (
	name VARCHAR NOT NULL, 
	value TEXT NOT NULL, 
	CONSTRAINT pk_notes PRIMARY KEY (name)
);
INSERT INTO "notes" VALUES('release','{"key":"89540a4ac0f6a05fde8841643a2aad0a","left_out":{"sd-qbsum":{"unanswerable":1}},"number":1,"rows":{"md-qbsum":{"train":1},"md-qbsum-human":{"train":1},"qa":{"test":1,"train":3,"validation":1},"qa-generated":{"train":1},"qa-human":{"test":1,"train":2,"validation":1},"sd-qbsum":{"test":1,"train":3},"sd-qbsum-human":{"test":1,"train":2}},"version":"v0001"}');
CREATE TABLE page_titles (
	title VARCHAR NOT NULL, 
	page_id INTEGER NOT NULL, 
	CONSTRAINT pk_page_titles PRIMARY KEY (title), 
	CONSTRAINT fk_page_titles_page_id FOREIGN KEY(page_id) REFERENCES pages (id)
);
INSERT INTO "page_titles" VALUES('বন্যা',1);
INSERT INTO "page_titles" VALUES('নীলগঙ্গা',2);
INSERT INTO "page_titles" VALUES('অমল সেন',3);
INSERT INTO "page_titles" VALUES('লালগড়',4);
INSERT INTO "page_titles" VALUES('সোনাপাখি',5);
INSERT INTO "page_titles" VALUES('পৌষের মেলা',6);
CREATE TABLE pages (
	id INTEGER NOT NULL, 
	wiki_id BIGINT, 
	title VARCHAR NOT NULL, 
	split VARCHAR NOT NULL, 
	document_id VARCHAR, 
	dropped VARCHAR, 
	CONSTRAINT pk_pages PRIMARY KEY (id), 
	CONSTRAINT uq_pages_wiki_id UNIQUE (wiki_id)
);
INSERT INTO "pages" VALUES(1,NULL,'বন্যা','train','51dfb135242421e0fa4a575a4c6d6a09',NULL);
INSERT INTO "pages" VALUES(2,NULL,'নীলগঙ্গা','train','a8e146311d0db501dcf616c878011f24',NULL);
INSERT INTO "pages" VALUES(3,NULL,'অমল সেন','train','0bd9cb5baac613db6a3e5ff53813bc16',NULL);
INSERT INTO "pages" VALUES(4,NULL,'লালগড়','calibration','cb9e5c8e0e2b95d62876854fe7fbe2c5',NULL);
INSERT INTO "pages" VALUES(5,NULL,'সোনাপাখি','validation','184ba6e73a64d5bf7d1430887ad61a2f',NULL);
INSERT INTO "pages" VALUES(6,NULL,'পৌষের মেলা','test','1ef084a61bffdf1b27efe3f75d39e29a',NULL);
CREATE TABLE people (
	author VARCHAR NOT NULL, 
	name VARCHAR NOT NULL, 
	role VARCHAR NOT NULL, 
	token_hash VARCHAR, 
	CONSTRAINT pk_people PRIMARY KEY (author), 
	CONSTRAINT uq_people_name UNIQUE (name), 
	CONSTRAINT uq_people_token_hash UNIQUE (token_hash)
);
INSERT INTO "people" VALUES('annotator-d0b18bef','Annotator 1','annotator','7b2ae3b399da674d375d92fc9b204b991b8fdfbc32be5e589d82349e224b36f7');
CREATE TABLE predictions (
	item_id VARCHAR NOT NULL, 
	dataset VARCHAR NOT NULL, 
	question TEXT NOT NULL, 
	document_id VARCHAR NOT NULL, 
	document_ids TEXT NOT NULL, 
	model VARCHAR NOT NULL, 
	label TEXT NOT NULL, 
	confidence DOUBLE NOT NULL, 
	accepted BOOLEAN NOT NULL, 
	round INTEGER NOT NULL, 
	CONSTRAINT pk_predictions PRIMARY KEY (item_id, dataset), 
	CONSTRAINT fk_predictions_item_id FOREIGN KEY(item_id) REFERENCES items (id)
);
INSERT INTO "predictions" VALUES('poet','qa','অমল সেন কবে জন্মান?','0bd9cb5baac613db6a3e5ff53813bc16','["0bd9cb5baac613db6a3e5ff53813bc16"]','seed','{"kind":"span","answers":[[28,32]]}',0.9,1,2);
INSERT INTO "predictions" VALUES('poet','sd-qbsum','অমল সেন কবে জন্মান?','0bd9cb5baac613db6a3e5ff53813bc16','["0bd9cb5baac613db6a3e5ff53813bc16"]','seed','{"kind":"summary_only","summary":[[0,18,38]]}',0.9,1,2);
CREATE TABLE ratings (
	id INTEGER NOT NULL, 
	"key" VARCHAR NOT NULL, 
	item_id VARCHAR NOT NULL, 
	question TEXT NOT NULL, 
	grammar INTEGER, 
	relevance INTEGER, 
	answerability INTEGER, 
	author VARCHAR NOT NULL, 
	created_at DOUBLE NOT NULL, 
	CONSTRAINT pk_ratings PRIMARY KEY (id), 
	CONSTRAINT uq_ratings_key UNIQUE ("key"), 
	CONSTRAINT fk_ratings_item_id FOREIGN KEY(item_id) REFERENCES items (id)
);
CREATE TABLE related_links (
	"key" VARCHAR NOT NULL, 
	titles TEXT NOT NULL, 
	CONSTRAINT pk_related_links PRIMARY KEY ("key")
);
CREATE TABLE second_opinions (
	item_id VARCHAR NOT NULL, 
	task VARCHAR NOT NULL, 
	author VARCHAR NOT NULL, 
	CONSTRAINT pk_second_opinions PRIMARY KEY (item_id, task), 
	CONSTRAINT fk_second_opinions_item_id FOREIGN KEY(item_id) REFERENCES items (id)
);
CREATE TABLE shards (
	source VARCHAR NOT NULL, 
	stamp VARCHAR NOT NULL, 
	records INTEGER NOT NULL, 
	broken INTEGER NOT NULL, 
	complete BOOLEAN NOT NULL, 
	CONSTRAINT pk_shards PRIMARY KEY (source, stamp)
);
CREATE TABLE snapshots (
	title VARCHAR NOT NULL, 
	address TEXT NOT NULL, 
	latest VARCHAR NOT NULL, 
	fetched VARCHAR, 
	cleaner VARCHAR, 
	html BLOB, 
	CONSTRAINT pk_snapshots PRIMARY KEY (title)
);
CREATE TABLE translations (
	question_en VARCHAR NOT NULL, 
	engine VARCHAR NOT NULL, 
	text TEXT NOT NULL, 
	held_back BOOLEAN NOT NULL, 
	CONSTRAINT pk_translations PRIMARY KEY (question_en)
);
CREATE TABLE wordings (
	id INTEGER NOT NULL, 
	"key" VARCHAR NOT NULL, 
	item_id VARCHAR NOT NULL, 
	action VARCHAR NOT NULL, 
	text TEXT NOT NULL, 
	reason TEXT, 
	made_by VARCHAR NOT NULL, 
	author VARCHAR NOT NULL, 
	seconds DOUBLE, 
	created_at DOUBLE NOT NULL, 
	CONSTRAINT pk_wordings PRIMARY KEY (id), 
	CONSTRAINT uq_wordings_key UNIQUE ("key"), 
	CONSTRAINT fk_wordings_item_id FOREIGN KEY(item_id) REFERENCES items (id)
);
INSERT INTO "wordings" VALUES(1,'seed:river','river','verified','নীলগঙ্গা নদী কত লম্বা?',NULL,'human','seed',NULL,1.79888031607824659349e+09);
INSERT INTO "wordings" VALUES(2,'seed:poet','poet','verified','অমল সেন কবে জন্মান?',NULL,'human','seed',NULL,1.79888031609557580946e+09);
INSERT INTO "wordings" VALUES(3,'seed:made','made','verified','তিনি কয়টি বই লিখেছেন?',NULL,'human','seed',NULL,1.79888031610698604584e+09);
INSERT INTO "wordings" VALUES(4,'seed:fort','fort','verified','লালগড় কি ইটের তৈরি?',NULL,'human','seed',NULL,1.79888031611441159243e+09);
INSERT INTO "wordings" VALUES(5,'seed:bird','bird','verified','সোনাপাখি কয়টি ডিম পাড়ে?',NULL,'human','seed',NULL,1.79888031611891198151e+09);
INSERT INTO "wordings" VALUES(6,'seed:fair','fair','verified','পৌষের মেলা কত দিন চলে?',NULL,'human','seed',NULL,1.79888031612557339668e+09);
CREATE INDEX ix_lookups_target ON lookups (target);
CREATE INDEX ix_page_titles_page_id ON page_titles (page_id);
CREATE INDEX ix_documents_page_id ON documents (page_id);
CREATE INDEX ix_items_page_id ON items (page_id);
CREATE INDEX ix_items_en_title ON items (en_title);
CREATE INDEX ix_items_document_id ON items (document_id);
CREATE INDEX ix_wordings_item_id ON wordings (item_id);
CREATE INDEX ix_labels_item_id_task ON labels (item_id, task);
CREATE INDEX ix_leases_item_id_queue ON leases (item_id, queue);
CREATE INDEX ix_leases_author_queue_state ON leases (author, queue, state);
CREATE INDEX ix_ratings_item_id ON ratings (item_id);
CREATE INDEX ix_gold_state ON gold (state);
COMMIT;
