BEGIN TRANSACTION;
CREATE TABLE accounts (
	folded_name VARCHAR NOT NULL, 
	name VARCHAR NOT NULL, 
	password_hash VARCHAR NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_accounts PRIMARY KEY (folded_name)
);
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0008');
CREATE TABLE answers (
	run_id INTEGER NOT NULL, 
	target_id INTEGER NOT NULL, 
	text_id INTEGER NOT NULL, 
	batch INTEGER NOT NULL, 
	p_favor DOUBLE, 
	p_against DOUBLE, 
	p_none DOUBLE, 
	CONSTRAINT pk_answers PRIMARY KEY (run_id, target_id, text_id, batch), 
	CONSTRAINT fk_answers_run_id FOREIGN KEY(run_id) REFERENCES runs (id), 
	CONSTRAINT fk_answers_target_id FOREIGN KEY(target_id) REFERENCES targets (id), 
	CONSTRAINT fk_answers_text_id FOREIGN KEY(text_id) REFERENCES texts (id)
);
INSERT INTO "answers" VALUES(1,1,11,4,1.0,0.0,0.0);
INSERT INTO "answers" VALUES(1,1,12,4,0.0,0.0,1.0);
INSERT INTO "answers" VALUES(1,1,13,4,1.0,0.0,0.0);
INSERT INTO "answers" VALUES(1,1,14,4,0.0,1.0,0.0);
INSERT INTO "answers" VALUES(1,1,15,4,0.0,1.0,0.0);
INSERT INTO "answers" VALUES(1,1,16,4,0.0,1.0,0.0);
INSERT INTO "answers" VALUES(1,1,17,4,0.0,0.0,1.0);
INSERT INTO "answers" VALUES(1,1,18,4,1.0,0.0,0.0);
INSERT INTO "answers" VALUES(1,1,19,4,0.0,1.0,0.0);
INSERT INTO "answers" VALUES(1,1,20,4,0.0,0.0,1.0);
INSERT INTO "answers" VALUES(2,1,11,0,1.0,0.0,0.0);
INSERT INTO "answers" VALUES(2,1,12,0,0.0,0.0,1.0);
INSERT INTO "answers" VALUES(2,1,13,0,1.0,0.0,0.0);
INSERT INTO "answers" VALUES(2,1,14,0,0.0,1.0,0.0);
INSERT INTO "answers" VALUES(2,1,15,0,0.0,1.0,0.0);
INSERT INTO "answers" VALUES(2,1,16,0,0.0,1.0,0.0);
INSERT INTO "answers" VALUES(2,1,17,0,0.0,0.0,1.0);
CREATE TABLE audits (
	id INTEGER NOT NULL, 
	target_id INTEGER NOT NULL, 
	seed INTEGER NOT NULL, 
	rows INTEGER NOT NULL, 
	file VARCHAR, 
	analyst VARCHAR NOT NULL, 
	created_at DATETIME NOT NULL, boosts JSON DEFAULT '[]' NOT NULL, whole_at INTEGER, import_id INTEGER, 
	CONSTRAINT pk_audits PRIMARY KEY (id), 
	CONSTRAINT fk_audits_target_id FOREIGN KEY(target_id) REFERENCES targets (id)
);
INSERT INTO "audits" VALUES(1,1,598274,21,'audit.csv','second model','2026-12-31 03:02:08.493986','[]',1,3);
CREATE TABLE chunks (
	job_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	text_ids JSON NOT NULL, 
	ticket VARCHAR NOT NULL, 
	results JSON, 
	CONSTRAINT pk_chunks PRIMARY KEY (job_id, number), 
	CONSTRAINT fk_chunks_job_id FOREIGN KEY(job_id) REFERENCES jobs (id) ON DELETE CASCADE
);
CREATE TABLE collections (
	id INTEGER NOT NULL, 
	name VARCHAR NOT NULL, 
	digest VARCHAR NOT NULL, 
	first_number BIGINT NOT NULL, 
	size INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_collections PRIMARY KEY (id), 
	CONSTRAINT uq_collections_digest UNIQUE (digest)
);
INSERT INTO "collections" VALUES(1,'posts.csv','0e78be53b0c45cf0c935777f0cdb565f',1,21,'2026-12-31 03:02:02.617594');
INSERT INTO "collections" VALUES(2,'few.csv','f6b838df07a5db6c19479b6a58899150',22,4,'2026-12-31 03:02:04.215899');
INSERT INTO "collections" VALUES(3,'audit.csv','a5d2d542db7c5b36aab1c9ded5121944',26,5,'2026-12-31 03:02:08.368256');
INSERT INTO "collections" VALUES(4,'answers.csv','d00fa8d0d472d77a8c5bfa70237f6556',31,10,'2026-12-31 03:02:10.681322');
CREATE TABLE copies (
	text_id INTEGER NOT NULL, 
	first_id INTEGER NOT NULL, 
	CONSTRAINT pk_copies PRIMARY KEY (text_id), 
	CONSTRAINT fk_copies_text_id FOREIGN KEY(text_id) REFERENCES texts (id)
);
CREATE TABLE definitions (
	id INTEGER NOT NULL, 
	target_id INTEGER NOT NULL, 
	version INTEGER NOT NULL, 
	name VARCHAR NOT NULL, 
	favor VARCHAR NOT NULL, 
	against VARCHAR NOT NULL, 
	guidelines VARCHAR NOT NULL, 
	created_at DATETIME NOT NULL, pairs JSON DEFAULT '[]' NOT NULL, 
	CONSTRAINT pk_definitions PRIMARY KEY (id), 
	CONSTRAINT fk_definitions_target_id FOREIGN KEY(target_id) REFERENCES targets (id)
);
INSERT INTO "definitions" VALUES(1,1,1,'a car-free city centre','The author of this text supports {target}.','The author of this text opposes {target}.','','2026-12-31 03:02:02.609702','[]');
INSERT INTO "definitions" VALUES(2,2,1,'free buses','The author of this text supports {target}.','The author of this text opposes {target}.','','2026-12-31 03:02:04.209675','[]');
INSERT INTO "definitions" VALUES(3,2,2,'free buses','The author of this text supports {target}.','The author of this text opposes {target}.','','2026-12-31 03:02:06.107798','[["The author would ride {target}.", "The author would avoid {target}."]]');
CREATE TABLE draws (
	audit_id INTEGER NOT NULL, 
	place INTEGER NOT NULL, 
	row_id INTEGER NOT NULL, time DOUBLE, parts JSON, 
	CONSTRAINT pk_draws PRIMARY KEY (audit_id, place), 
	CONSTRAINT fk_draws_audit_id FOREIGN KEY(audit_id) REFERENCES audits (id), 
	CONSTRAINT fk_draws_row_id FOREIGN KEY(row_id) REFERENCES rows (id)
);
INSERT INTO "draws" VALUES(1,0,19,NULL,NULL);
INSERT INTO "draws" VALUES(1,1,20,NULL,NULL);
INSERT INTO "draws" VALUES(1,2,16,NULL,NULL);
INSERT INTO "draws" VALUES(1,3,18,NULL,NULL);
INSERT INTO "draws" VALUES(1,4,17,NULL,NULL);
INSERT INTO "draws" VALUES(1,5,13,NULL,NULL);
INSERT INTO "draws" VALUES(1,6,15,NULL,NULL);
INSERT INTO "draws" VALUES(1,7,12,NULL,NULL);
INSERT INTO "draws" VALUES(1,8,14,NULL,NULL);
INSERT INTO "draws" VALUES(1,9,10,NULL,NULL);
INSERT INTO "draws" VALUES(1,10,1,NULL,NULL);
INSERT INTO "draws" VALUES(1,11,2,NULL,NULL);
INSERT INTO "draws" VALUES(1,12,21,NULL,NULL);
INSERT INTO "draws" VALUES(1,13,4,NULL,NULL);
INSERT INTO "draws" VALUES(1,14,8,NULL,NULL);
INSERT INTO "draws" VALUES(1,15,9,NULL,NULL);
INSERT INTO "draws" VALUES(1,16,11,NULL,NULL);
INSERT INTO "draws" VALUES(1,17,3,NULL,NULL);
INSERT INTO "draws" VALUES(1,18,6,NULL,NULL);
INSERT INTO "draws" VALUES(1,19,7,NULL,NULL);
INSERT INTO "draws" VALUES(1,20,5,NULL,NULL);
CREATE TABLE exclusions (
	id INTEGER NOT NULL, 
	target_id INTEGER NOT NULL, 
	rule JSON NOT NULL, 
	words VARCHAR NOT NULL, 
	rows INTEGER NOT NULL, 
	analyst VARCHAR NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_exclusions PRIMARY KEY (id), 
	CONSTRAINT fk_exclusions_target_id FOREIGN KEY(target_id) REFERENCES targets (id)
);
CREATE TABLE facts (
	name VARCHAR NOT NULL, 
	value JSON NOT NULL, 
	CONSTRAINT pk_facts PRIMARY KEY (name)
);
INSERT INTO "facts" VALUES('identity','"28f893c7730e44f0933bd61e2c3ccfb9"');
INSERT INTO "facts" VALUES('totals:1:1','{"version": 1, "sums": [10, 3, 4, 3, 3.0, 4.0, 3.0, 3.0, 0.0, 0.0, 0.0, 4.0, 0.0, 0.0, 0.0, 3.0, 3.0, 4.0, 3.0, 3.0, 4.0, 3.0, 3.0, 0.0, 0.0, 0.0, 4.0, 0.0, 0.0, 0.0, 3.0]}');
INSERT INTO "facts" VALUES('has_gpu','false');
INSERT INTO "facts" VALUES('device','"CPU (AMD EPYC, 1 thread)"');
INSERT INTO "facts" VALUES('totals:3:1','{"version": 1, "sums": [20, 6, 3, 12, 6.766584005206823, 3.9479681998491287, 10.28544795513153, 3.3625301957232514, 1.1074280629155024, 2.29662585733473, 1.1074280629155024, 1.4065260812855294, 1.4340140964553503, 2.29662585733473, 1.4340140964553503, 6.554808009955055, 6.0, 2.0, 12.0, 6.473968233913183, 3.3881869465112686, 10.13784496486187, 3.2769062061134795, 0.9436272397143239, 2.2534348944917255, 0.9436272397143239, 1.0931710296970238, 1.3513887095657835, 2.2534348944917255, 1.3513887095657835, 6.533021367218509]}');
INSERT INTO "facts" VALUES('totals:2:1','{"version": 1, "sums": [20, 8, 2, 11, 7.960953552275896, 3.9877886325120926, 9.051257777959108, 4.764289203517741, 1.403361330545628, 1.7933029855103169, 1.403361330545628, 0.9633679181574266, 1.6210593873686783, 1.7933029855103169, 1.6210593873686783, 5.636895396969786, 7.0, 2.0, 11.0, 7.250125247985125, 3.8131042271852493, 8.936770472675562, 4.2590123253368475, 1.2791907109211063, 1.7119221684327937, 1.2791907109211063, 0.9328532766930338, 1.6010602405277492, 1.7119221684327937, 1.6010602405277492, 5.623788053898698]}');
CREATE TABLE groups (
	target_id INTEGER NOT NULL, 
	id INTEGER NOT NULL, 
	name VARCHAR NOT NULL, 
	rows INTEGER NOT NULL, 
	texts INTEGER NOT NULL, 
	shuffle BIGINT NOT NULL, 
	CONSTRAINT pk_groups PRIMARY KEY (target_id, id), 
	CONSTRAINT fk_groups_target_id FOREIGN KEY(target_id) REFERENCES targets (id)
);
INSERT INTO "groups" VALUES(1,1,'',2,1,801860611804048257);
CREATE TABLE import_labels (
	import_id INTEGER NOT NULL, 
	label_id INTEGER NOT NULL, 
	CONSTRAINT pk_import_labels PRIMARY KEY (import_id, label_id)
);
INSERT INTO "import_labels" VALUES(1,1);
INSERT INTO "import_labels" VALUES(1,2);
INSERT INTO "import_labels" VALUES(1,3);
INSERT INTO "import_labels" VALUES(1,4);
INSERT INTO "import_labels" VALUES(1,5);
INSERT INTO "import_labels" VALUES(1,6);
INSERT INTO "import_labels" VALUES(1,7);
INSERT INTO "import_labels" VALUES(1,8);
INSERT INTO "import_labels" VALUES(1,9);
INSERT INTO "import_labels" VALUES(1,10);
INSERT INTO "import_labels" VALUES(1,11);
INSERT INTO "import_labels" VALUES(1,12);
INSERT INTO "import_labels" VALUES(3,16);
INSERT INTO "import_labels" VALUES(3,17);
INSERT INTO "import_labels" VALUES(3,18);
INSERT INTO "import_labels" VALUES(3,19);
INSERT INTO "import_labels" VALUES(3,20);
CREATE TABLE import_rows (
	target_id INTEGER NOT NULL, 
	import_id INTEGER NOT NULL, 
	row_id INTEGER NOT NULL, 
	replaced JSON, 
	differing JSON, 
	CONSTRAINT pk_import_rows PRIMARY KEY (target_id, import_id, row_id)
);
INSERT INTO "import_rows" VALUES(1,1,1,NULL,NULL);
INSERT INTO "import_rows" VALUES(1,1,2,NULL,NULL);
INSERT INTO "import_rows" VALUES(1,1,3,NULL,NULL);
INSERT INTO "import_rows" VALUES(1,1,4,NULL,NULL);
INSERT INTO "import_rows" VALUES(1,1,5,NULL,NULL);
INSERT INTO "import_rows" VALUES(1,1,6,NULL,NULL);
INSERT INTO "import_rows" VALUES(1,1,7,NULL,NULL);
INSERT INTO "import_rows" VALUES(1,1,8,NULL,NULL);
INSERT INTO "import_rows" VALUES(1,1,9,NULL,NULL);
INSERT INTO "import_rows" VALUES(1,1,10,NULL,NULL);
INSERT INTO "import_rows" VALUES(1,1,11,NULL,NULL);
INSERT INTO "import_rows" VALUES(1,1,12,NULL,NULL);
INSERT INTO "import_rows" VALUES(1,1,13,NULL,NULL);
INSERT INTO "import_rows" VALUES(1,1,14,NULL,NULL);
INSERT INTO "import_rows" VALUES(1,1,15,NULL,NULL);
INSERT INTO "import_rows" VALUES(1,1,16,NULL,NULL);
INSERT INTO "import_rows" VALUES(1,1,17,NULL,NULL);
INSERT INTO "import_rows" VALUES(1,1,18,NULL,NULL);
INSERT INTO "import_rows" VALUES(1,1,19,NULL,NULL);
INSERT INTO "import_rows" VALUES(1,1,20,NULL,NULL);
INSERT INTO "import_rows" VALUES(1,1,21,NULL,NULL);
INSERT INTO "import_rows" VALUES(2,2,1,NULL,NULL);
INSERT INTO "import_rows" VALUES(2,2,2,NULL,NULL);
INSERT INTO "import_rows" VALUES(2,2,3,NULL,NULL);
INSERT INTO "import_rows" VALUES(2,2,4,NULL,NULL);
INSERT INTO "import_rows" VALUES(1,3,16,NULL,NULL);
INSERT INTO "import_rows" VALUES(1,3,17,NULL,NULL);
INSERT INTO "import_rows" VALUES(1,3,18,NULL,NULL);
INSERT INTO "import_rows" VALUES(1,3,19,NULL,NULL);
INSERT INTO "import_rows" VALUES(1,3,20,NULL,NULL);
INSERT INTO "import_rows" VALUES(1,4,11,NULL,NULL);
INSERT INTO "import_rows" VALUES(1,4,12,NULL,NULL);
INSERT INTO "import_rows" VALUES(1,4,13,NULL,NULL);
INSERT INTO "import_rows" VALUES(1,4,14,NULL,NULL);
INSERT INTO "import_rows" VALUES(1,4,15,NULL,NULL);
INSERT INTO "import_rows" VALUES(1,4,16,NULL,NULL);
INSERT INTO "import_rows" VALUES(1,4,17,NULL,NULL);
INSERT INTO "import_rows" VALUES(1,4,18,NULL,NULL);
INSERT INTO "import_rows" VALUES(1,4,19,NULL,NULL);
INSERT INTO "import_rows" VALUES(1,4,20,NULL,NULL);
CREATE TABLE imports (
	id INTEGER NOT NULL, 
	name VARCHAR NOT NULL, 
	analyst VARCHAR NOT NULL, 
	columns JSON NOT NULL, 
	made_targets JSON NOT NULL, 
	audit BOOLEAN NOT NULL, 
	digest VARCHAR NOT NULL, 
	created_at DATETIME NOT NULL, aliases JSON DEFAULT '{}' NOT NULL, 
	CONSTRAINT pk_imports PRIMARY KEY (id)
);
INSERT INTO "imports" VALUES(1,'posts.csv','model','["district"]','[]',0,'','2026-12-31 03:02:02.605732','{}');
INSERT INTO "imports" VALUES(2,'few.csv','analyst','["district"]','[]',0,'','2026-12-31 03:02:04.205471','{}');
INSERT INTO "imports" VALUES(3,'audit.csv','second model','["district"]','[]',1,'','2026-12-31 03:02:08.347935','{}');
INSERT INTO "imports" VALUES(4,'answers.csv','analyst','["district"]','[]',0,'','2026-12-31 03:02:10.670575','{}');
CREATE TABLE jobs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	kind VARCHAR NOT NULL, 
	"key" VARCHAR NOT NULL, 
	target_id INTEGER, 
	status VARCHAR NOT NULL, 
	ticket VARCHAR NOT NULL, 
	owner VARCHAR, 
	params JSON NOT NULL, 
	state JSON NOT NULL, 
	fraction DOUBLE NOT NULL, 
	message VARCHAR NOT NULL, 
	seconds_left DOUBLE, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, worker VARCHAR, takeovers INTEGER DEFAULT '0' NOT NULL, sweep JSON, 
	CONSTRAINT uq_jobs_key UNIQUE ("key")
);
INSERT INTO "jobs" VALUES(1,'import','61b1763c99e649aeb92e31b9b7a7f4c6',1,'done','bff4e2b1469d4a1595339db50d6d9ee0',NULL,'{}','{}',1.0,'',NULL,'2026-12-31 03:02:10.745818','2026-12-31 03:02:10.747554',NULL,0,NULL);
INSERT INTO "jobs" VALUES(2,'train','0fdb3aba37cc4064b3b5ae05aed68d97',NULL,'done','b1e077e378c7452191b1a133ebe07105','command-54cf47748df34933a7c6165b65ea2055','{"backbone": "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33", "preset": "cpu", "changes": {"seed": 0}, "pause": false, "hold_out": false, "distil": [], "seconds": 9.636336239999999, "sources": [], "answers": {"1": {"run": 1, "model": "third model", "count": 7, "tuned": false}}}','{"committee": true, "committee chunks": 2, "second": null, "without_second": "", "pairs": {"1": [["The author of this text supports a car-free city centre.", "The author of this text opposes a car-free city centre.", 1.0]]}, "marks": [0.0, 0.4472240944721948, 0.5027247648915685, 0.5360251671431928, 0.5859757705206292, 0.6636767091077524, 0.7802281169884372, 0.9467301282465583, 1.0], "gpu": false, "sources": [], "first_reading": 0.5483870967741935, "read": true, "read chunks": 2, "unread": null, "seconds": 85.84411756399459, "scored": 0, "scoring from": 0.9467301282465583, "before": {"1": "third model"}}',1.0,'',NULL,'2026-12-31 03:02:13.808477','2026-12-31 03:03:42.164344','command-54cf47748df34933a7c6165b65ea2055',0,NULL);
INSERT INTO "jobs" VALUES(3,'read','read:zero-shot:1:fe1c63cb5807e1d55b5b:labelled',1,'done','033a79f620954e88b03505e88f2a4027','command-54cf47748df34933a7c6165b65ea2055','{"backbone": "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33", "definition": 1, "texts": [20, 19, 18, 17, 16, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1], "ahead": 0, "seconds": 0.0576}','{"read": [], "left": 0, "seconds": 0.5570912359999056}',1.0,'',NULL,'2026-12-31 03:03:42.374112','2026-12-31 03:03:43.037913','command-54cf47748df34933a7c6165b65ea2055',0,NULL);
INSERT INTO "jobs" VALUES(4,'borrow','borrow:1:(0, 3, 223132457)',1,'done','0cc7d04757594e92833d4e651e83a1a8','command-54cf47748df34933a7c6165b65ea2055','{"backbone": "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33", "target": 1}','{"read": true, "read chunks": 0, "unread": 0, "seconds": 0.21456689299884601, "left": 0}',1.0,'',NULL,'2026-12-31 03:03:43.076876','2026-12-31 03:03:43.410545','command-54cf47748df34933a7c6165b65ea2055',0,NULL);
CREATE TABLE labels (
	id INTEGER NOT NULL, 
	"key" VARCHAR NOT NULL, 
	target_id INTEGER NOT NULL, 
	definition_id INTEGER NOT NULL, 
	text_id INTEGER NOT NULL, 
	row_id INTEGER, 
	action VARCHAR NOT NULL, 
	stance VARCHAR, 
	source VARCHAR NOT NULL, 
	off_topic BOOLEAN NOT NULL, 
	note VARCHAR NOT NULL, 
	analyst VARCHAR NOT NULL, 
	picked VARCHAR NOT NULL, 
	suggestion VARCHAR, 
	run_id INTEGER, 
	batch VARCHAR, 
	undoes_id INTEGER, 
	created_at DATETIME NOT NULL, independent BOOLEAN DEFAULT 0 NOT NULL, 
	CONSTRAINT pk_labels PRIMARY KEY (id), 
	CONSTRAINT fk_labels_definition_id FOREIGN KEY(definition_id) REFERENCES definitions (id), 
	CONSTRAINT fk_labels_row_id FOREIGN KEY(row_id) REFERENCES rows (id), 
	CONSTRAINT fk_labels_run_id FOREIGN KEY(run_id) REFERENCES runs (id), 
	CONSTRAINT fk_labels_target_id FOREIGN KEY(target_id) REFERENCES targets (id), 
	CONSTRAINT fk_labels_text_id FOREIGN KEY(text_id) REFERENCES texts (id), 
	CONSTRAINT fk_labels_undoes_id FOREIGN KEY(undoes_id) REFERENCES labels (id), 
	CONSTRAINT uq_labels_key UNIQUE ("key")
);
INSERT INTO "labels" VALUES(1,'import:1:1:0',1,1,1,1,'label','favor','analyst',0,'','model','import',NULL,NULL,'import:1',NULL,'2026-12-31 03:02:02.688265',1);
INSERT INTO "labels" VALUES(2,'import:1:1:1',1,1,2,2,'label','none','analyst',0,'','model','import',NULL,NULL,'import:1',NULL,'2026-12-31 03:02:02.688280',1);
INSERT INTO "labels" VALUES(3,'import:1:1:2',1,1,3,3,'label','against','analyst',0,'','model','import',NULL,NULL,'import:1',NULL,'2026-12-31 03:02:02.688282',1);
INSERT INTO "labels" VALUES(4,'import:1:1:3',1,1,4,4,'label','favor','analyst',0,'','model','import',NULL,NULL,'import:1',NULL,'2026-12-31 03:02:02.688285',1);
INSERT INTO "labels" VALUES(5,'import:1:1:4',1,1,5,5,'label','against','analyst',0,'','model','import',NULL,NULL,'import:1',NULL,'2026-12-31 03:02:02.688287',1);
INSERT INTO "labels" VALUES(6,'import:1:1:5',1,1,6,6,'label','against','analyst',0,'','model','import',NULL,NULL,'import:1',NULL,'2026-12-31 03:02:02.688289',1);
INSERT INTO "labels" VALUES(7,'import:1:1:6',1,1,7,7,'label','favor','analyst',0,'','model','import',NULL,NULL,'import:1',NULL,'2026-12-31 03:02:02.688291',1);
INSERT INTO "labels" VALUES(8,'import:1:1:7',1,1,8,8,'label','against','analyst',0,'','model','import',NULL,NULL,'import:1',NULL,'2026-12-31 03:02:02.688292',1);
INSERT INTO "labels" VALUES(9,'import:1:1:8',1,1,9,9,'label','favor','analyst',0,'','model','import',NULL,NULL,'import:1',NULL,'2026-12-31 03:02:02.688294',1);
INSERT INTO "labels" VALUES(10,'import:1:1:9',1,1,10,10,'label','none','analyst',0,'','model','import',NULL,NULL,'import:1',NULL,'2026-12-31 03:02:02.688295',1);
INSERT INTO "labels" VALUES(11,'import:1:1:10',1,1,11,11,'label','favor','analyst',0,'','model','import',NULL,NULL,'import:1',NULL,'2026-12-31 03:02:02.688296',1);
INSERT INTO "labels" VALUES(12,'import:1:1:11',1,1,12,12,'label','none','analyst',0,'','model','import',NULL,NULL,'import:1',NULL,'2026-12-31 03:02:02.688298',1);
INSERT INTO "labels" VALUES(13,'dea1dbaf02f3488e83b2d147b2738ca6:13',1,1,13,NULL,'label','none','analyst',0,'','model','search',NULL,NULL,'dea1dbaf02f3488e83b2d147b2738ca6',NULL,'2026-12-31 03:02:06.138107',0);
INSERT INTO "labels" VALUES(14,'66990276f0a94d1f96aff7d56a493683:1',1,1,1,NULL,'clear',NULL,'analyst',0,'','model','search',NULL,NULL,'66990276f0a94d1f96aff7d56a493683',NULL,'2026-12-31 03:02:06.162781',0);
INSERT INTO "labels" VALUES(15,'undo:66990276f0a94d1f96aff7d56a493683:1',1,1,1,NULL,'undo',NULL,'analyst',0,'','model','search',NULL,NULL,NULL,14,'2026-12-31 03:02:06.210686',0);
INSERT INTO "labels" VALUES(16,'import:3:1:0',1,1,16,16,'label','against','analyst',0,'','second model','audit',NULL,NULL,'import:3',NULL,'2026-12-31 03:02:08.453458',1);
INSERT INTO "labels" VALUES(17,'import:3:1:1',1,1,17,17,'label','none','analyst',0,'','second model','audit',NULL,NULL,'import:3',NULL,'2026-12-31 03:02:08.453523',1);
INSERT INTO "labels" VALUES(18,'import:3:1:2',1,1,18,18,'label','favor','analyst',0,'','second model','audit',NULL,NULL,'import:3',NULL,'2026-12-31 03:02:08.453526',1);
INSERT INTO "labels" VALUES(19,'import:3:1:3',1,1,19,19,'label','against','analyst',0,'','second model','audit',NULL,NULL,'import:3',NULL,'2026-12-31 03:02:08.453529',1);
INSERT INTO "labels" VALUES(20,'import:3:1:4',1,1,20,20,'label','none','analyst',0,'','second model','audit',NULL,NULL,'import:3',NULL,'2026-12-31 03:02:08.453532',1);
CREATE TABLE losses (
	id INTEGER NOT NULL, 
	run_id INTEGER NOT NULL, 
	round INTEGER NOT NULL, 
	fraction DOUBLE NOT NULL, 
	terms JSON NOT NULL, 
	CONSTRAINT pk_losses PRIMARY KEY (id), 
	CONSTRAINT fk_losses_run_id FOREIGN KEY(run_id) REFERENCES runs (id)
);
INSERT INTO "losses" VALUES(1,2,0,1.0,'{"supervised": 1.1917752027511597, "self_training": 1.6929558515548706, "consistency": 0.5481475591659546, "contrastive": 2.861339807510376}');
INSERT INTO "losses" VALUES(2,2,1,0.25,'{"supervised": 1.2046200037002563, "self_training": 1.0690580606460571, "consistency": 0.49032720923423767, "contrastive": 2.7492620944976807}');
INSERT INTO "losses" VALUES(3,2,1,0.75,'{"supervised": 1.086488127708435, "self_training": 0.8668477833271027, "consistency": 0.3753936141729355, "contrastive": 2.696857213973999}');
INSERT INTO "losses" VALUES(4,2,1,1.0,'{"supervised": 1.0355972051620483, "self_training": 0.7596521973609924, "consistency": 0.2601586580276489, "contrastive": 2.68829607963562}');
INSERT INTO "losses" VALUES(5,2,2,0.125,'{"supervised": 1.2134475708007812, "self_training": 0.36310362815856934, "consistency": 0.587526798248291, "contrastive": 2.7468907833099365}');
INSERT INTO "losses" VALUES(6,2,2,0.5,'{"supervised": 1.3670450846354167, "self_training": 0.12277761350075404, "consistency": 0.2176379362742106, "contrastive": 2.6999836762746177}');
INSERT INTO "losses" VALUES(7,2,2,0.75,'{"supervised": 1.2170326709747314, "self_training": 0.11776633560657501, "consistency": 0.12613776698708534, "contrastive": 2.633744955062866}');
INSERT INTO "losses" VALUES(8,2,2,1.0,'{"supervised": 1.070421040058136, "self_training": 0.14565883576869965, "consistency": 0.13007621467113495, "contrastive": 2.5911954641342163}');
INSERT INTO "losses" VALUES(9,2,3,8.33333333333333287074e-02,'{"supervised": 1.1940165758132935, "self_training": 0.37123337388038635, "consistency": 0.5421199798583984, "contrastive": 2.8206515312194824}');
INSERT INTO "losses" VALUES(10,2,3,0.25,'{"supervised": 1.3386003971099854, "self_training": 0.1861066147685051, "consistency": 0.3012068644165993, "contrastive": 2.788455367088318}');
INSERT INTO "losses" VALUES(11,2,3,4.1666666666666668517e-01,'{"supervised": 1.4087079763412476, "self_training": 0.08740822970867157, "consistency": 0.12599292770028114, "contrastive": 2.725605607032776}');
INSERT INTO "losses" VALUES(12,2,3,5.8333333333333337034e-01,'{"supervised": 1.1441014409065247, "self_training": 0.11703343689441681, "consistency": 0.10857975482940674, "contrastive": 2.6827337741851807}');
INSERT INTO "losses" VALUES(13,2,3,0.75,'{"supervised": 0.957453727722168, "self_training": 0.19010166078805923, "consistency": 0.10430684685707092, "contrastive": 2.619292378425598}');
INSERT INTO "losses" VALUES(14,2,3,1.0,'{"supervised": 0.8800345261891683, "self_training": 0.19185468554496765, "consistency": 0.08417290449142456, "contrastive": 2.5670297940572104}');
INSERT INTO "losses" VALUES(15,2,4,0.0625,'{"supervised": 1.1765731573104858, "self_training": 0.4342218339443207, "consistency": 0.5656019449234009, "contrastive": 2.8585453033447266}');
INSERT INTO "losses" VALUES(16,2,4,0.1875,'{"supervised": 1.355702817440033, "self_training": 0.21189454942941666, "consistency": 0.31373241543769836, "contrastive": 2.844938635826111}');
INSERT INTO "losses" VALUES(17,2,4,0.4375,'{"supervised": 1.2912954986095428, "self_training": 0.12169256433844566, "consistency": 0.11908548325300217, "contrastive": 2.767657220363617}');
INSERT INTO "losses" VALUES(18,2,4,0.625,'{"supervised": 0.958579937616984, "self_training": 0.23134407897790274, "consistency": 0.10162949810425441, "contrastive": 2.6822005112965903}');
INSERT INTO "losses" VALUES(19,2,4,0.8125,'{"supervised": 0.8201417326927185, "self_training": 0.2139264941215515, "consistency": 0.07105989133318265, "contrastive": 2.622335990269979}');
INSERT INTO "losses" VALUES(20,2,4,1.0,'{"supervised": 0.7939982414245605, "self_training": 0.1695227970679601, "consistency": 0.04999067261815071, "contrastive": 2.6007877190907798}');
INSERT INTO "losses" VALUES(21,2,5,0.05,'{"supervised": 1.2185250520706177, "self_training": 0.4195151627063751, "consistency": 0.5386161804199219, "contrastive": 2.8425865173339844}');
INSERT INTO "losses" VALUES(22,2,5,0.2,'{"supervised": 1.3902451594670613, "self_training": 0.16644315421581268, "consistency": 0.250616913040479, "contrastive": 2.831601540247599}');
INSERT INTO "losses" VALUES(23,2,5,0.35,'{"supervised": 1.2237534920374553, "self_training": 0.1412366827329, "consistency": 0.11534787714481354, "contrastive": 2.7557597160339355}');
INSERT INTO "losses" VALUES(24,2,5,0.45,'{"supervised": 0.9384943842887878, "self_training": 0.25474365055561066, "consistency": 0.10260878130793571, "contrastive": 2.686412215232849}');
INSERT INTO "losses" VALUES(25,2,5,0.5,'{"supervised": 0.8565112352371216, "self_training": 0.2501065731048584, "consistency": 0.08635953068733215, "contrastive": 2.6482927799224854}');
INSERT INTO "losses" VALUES(26,2,5,0.6,'{"supervised": 0.8163304030895233, "self_training": 0.21592843532562256, "consistency": 0.0609201081097126, "contrastive": 2.61811625957489}');
INSERT INTO "losses" VALUES(27,2,5,0.7,'{"supervised": 0.7797309756278992, "self_training": 0.14718908071517944, "consistency": 0.04108896851539612, "contrastive": 2.573662519454956}');
INSERT INTO "losses" VALUES(28,2,5,0.75,'{"supervised": 0.7321303486824036, "self_training": 0.11289706826210022, "consistency": 0.03406200557947159, "contrastive": 2.5349318981170654}');
INSERT INTO "losses" VALUES(29,2,5,0.9,'{"supervised": 0.68889053662618, "self_training": 0.09337389965852101, "consistency": 0.02731166717906793, "contrastive": 2.520020087560018}');
INSERT INTO "losses" VALUES(30,2,5,0.95,'{"supervised": 0.6545202732086182, "self_training": 0.09259152412414551, "consistency": 0.020355770364403725, "contrastive": 2.4834749698638916}');
INSERT INTO "losses" VALUES(31,2,5,1.0,'{"supervised": 0.6430448889732361, "self_training": 0.07450582832098007, "consistency": 0.019964294508099556, "contrastive": 2.4981698989868164}');
CREATE TABLE predictions (
	run_id INTEGER NOT NULL, 
	target_id INTEGER NOT NULL, 
	text_id INTEGER NOT NULL, 
	p_favor DOUBLE NOT NULL, 
	p_against DOUBLE NOT NULL, 
	p_none DOUBLE NOT NULL, 
	stance VARCHAR NOT NULL, 
	confidence DOUBLE NOT NULL, answered_by VARCHAR, 
	CONSTRAINT pk_predictions PRIMARY KEY (run_id, target_id, text_id), 
	CONSTRAINT fk_predictions_run_id FOREIGN KEY(run_id) REFERENCES runs (id), 
	CONSTRAINT fk_predictions_target_id FOREIGN KEY(target_id) REFERENCES targets (id), 
	CONSTRAINT fk_predictions_text_id FOREIGN KEY(text_id) REFERENCES texts (id)
);
INSERT INTO "predictions" VALUES(1,1,11,1.0,0.0,0.0,'favor',1.0,NULL);
INSERT INTO "predictions" VALUES(1,1,12,0.0,0.0,1.0,'none',1.0,NULL);
INSERT INTO "predictions" VALUES(1,1,13,1.0,0.0,0.0,'favor',1.0,NULL);
INSERT INTO "predictions" VALUES(1,1,14,0.0,1.0,0.0,'against',1.0,NULL);
INSERT INTO "predictions" VALUES(1,1,15,0.0,1.0,0.0,'against',1.0,NULL);
INSERT INTO "predictions" VALUES(1,1,16,0.0,1.0,0.0,'against',1.0,NULL);
INSERT INTO "predictions" VALUES(1,1,17,0.0,0.0,1.0,'none',1.0,NULL);
INSERT INTO "predictions" VALUES(1,1,18,1.0,0.0,0.0,'favor',1.0,NULL);
INSERT INTO "predictions" VALUES(1,1,19,0.0,1.0,0.0,'against',1.0,NULL);
INSERT INTO "predictions" VALUES(1,1,20,0.0,0.0,1.0,'none',1.0,NULL);
INSERT INTO "predictions" VALUES(3,1,6,1.53462454676628112792e-01,3.1160697340965270996e-01,5.34930527210235595703e-01,'none',5.34930527210235595703e-01,NULL);
INSERT INTO "predictions" VALUES(3,1,11,6.81189835071563720703e-01,2.18254894018173217773e-01,1.0055532306432723999e-01,'favor',6.81189835071563720703e-01,NULL);
INSERT INTO "predictions" VALUES(3,1,8,2.11228400468826293945e-01,1.06701016426086425781e-01,6.82070493698120117187e-01,'none',6.82070493698120117187e-01,NULL);
INSERT INTO "predictions" VALUES(3,1,4,2.15604230761528015136e-01,1.22323758900165557861e-01,6.62072002887725830078e-01,'none',6.62072002887725830078e-01,NULL);
INSERT INTO "predictions" VALUES(3,1,12,6.14628717303276062011e-02,4.60799448192119598388e-02,0.892457127571106,'none',0.892457127571106,NULL);
INSERT INTO "predictions" VALUES(3,1,2,2.67151325941085815429e-01,1.1673291027545928955e-01,6.16115748882293701171e-01,'none',6.16115748882293701171e-01,NULL);
INSERT INTO "predictions" VALUES(3,1,10,6.21417522430419921875e-01,7.04963058233261108398e-02,3.08086186647415161132e-01,'favor',6.21417522430419921875e-01,NULL);
INSERT INTO "predictions" VALUES(3,1,13,1.64271816611289978027e-01,0.184817373752594,6.50910794734954833984e-01,'none',6.50910794734954833984e-01,NULL);
INSERT INTO "predictions" VALUES(3,1,9,5.71728587150573730468e-01,1.04972608387470245361e-01,0.323298841714859,'favor',5.71728587150573730468e-01,NULL);
INSERT INTO "predictions" VALUES(3,1,3,8.60133290290832519531e-01,2.98443771898746490478e-02,1.10022321343421936035e-01,'favor',8.60133290290832519531e-01,NULL);
INSERT INTO "predictions" VALUES(3,1,1,2.92615771293640136718e-01,5.59781253337860107421e-01,1.47602990269660949707e-01,'against',5.59781253337860107421e-01,NULL);
INSERT INTO "predictions" VALUES(3,1,7,4.53847706317901611328e-01,1.15859776735305786132e-01,0.430292546749115,'favor',4.53847706317901611328e-01,NULL);
INSERT INTO "predictions" VALUES(3,1,5,7.88388326764106750488e-02,9.95622053742408752441e-02,0.821599006652832,'none',0.821599006652832,NULL);
INSERT INTO "predictions" VALUES(3,1,15,2.63576656579971313476e-01,1.66185364127159118652e-01,0.570237934589386,'none',0.570237934589386,NULL);
INSERT INTO "predictions" VALUES(3,1,16,2.01457202434539794921e-01,8.57005044817924499511e-02,7.12842345237731933593e-01,'none',7.12842345237731933593e-01,NULL);
INSERT INTO "predictions" VALUES(3,1,14,1.18074230849742889404e-01,9.87549424171447753906e-02,7.83170878887176513671e-01,'none',7.83170878887176513671e-01,NULL);
INSERT INTO "predictions" VALUES(3,1,17,2.64549523591995239257e-01,9.35221686959266662597e-02,6.41928315162658691406e-01,'none',6.41928315162658691406e-01,NULL);
INSERT INTO "predictions" VALUES(2,1,15,1.34445771574974060058e-01,2.76754289865493774414e-01,5.88799953460693359375e-01,'none',5.88799953460693359375e-01,NULL);
INSERT INTO "predictions" VALUES(2,1,16,1.32961109280586242675e-01,1.79769963026046752929e-01,6.87268912792205810546e-01,'none',6.87268912792205810546e-01,NULL);
INSERT INTO "predictions" VALUES(2,1,14,2.05039501190185546875e-01,1.30828946828842163085e-01,6.64131522178649902343e-01,'none',6.64131522178649902343e-01,NULL);
INSERT INTO "predictions" VALUES(2,1,17,2.10048243403434753417e-01,1.27878844738006591796e-01,6.62072896957397460937e-01,'none',6.62072896957397460937e-01,NULL);
INSERT INTO "predictions" VALUES(2,1,18,7.18844890594482421875e-01,1.76841929554939270019e-01,1.04313157498836517333e-01,'favor',7.18844890594482421875e-01,NULL);
INSERT INTO "predictions" VALUES(2,1,19,0.370350182056427,4.16016310453414916992e-01,2.13633492588996887207e-01,'against',4.16016310453414916992e-01,NULL);
INSERT INTO "predictions" VALUES(2,1,20,6.03280998766422271728e-02,1.23083747923374176025e-01,8.16588163375854492187e-01,'none',8.16588163375854492187e-01,NULL);
INSERT INTO "predictions" VALUES(2,1,6,3.45052957534790039062e-01,4.62437212467193603515e-01,1.92509844899177551269e-01,'against',4.62437212467193603515e-01,NULL);
INSERT INTO "predictions" VALUES(2,1,11,8.11521112918853759765e-01,1.29504576325416564941e-01,5.89742995798587799072e-02,'favor',8.11521112918853759765e-01,NULL);
INSERT INTO "predictions" VALUES(2,1,8,1.76458328962326049804e-01,2.80382454395294189453e-01,5.43159246444702148437e-01,'none',5.43159246444702148437e-01,NULL);
INSERT INTO "predictions" VALUES(2,1,4,4.69241619110107421875e-01,2.02829942107200622558e-01,3.27928453683853149414e-01,'favor',4.69241619110107421875e-01,NULL);
INSERT INTO "predictions" VALUES(2,1,12,5.95420226454734802246e-02,1.03883862495422363281e-01,0.836574137210846,'none',0.836574137210846,NULL);
INSERT INTO "predictions" VALUES(2,1,2,6.56770393252372741699e-02,8.72929021716117858886e-02,8.47030043601989746093e-01,'none',8.47030043601989746093e-01,NULL);
INSERT INTO "predictions" VALUES(2,1,10,2.32080847024917602539e-01,1.33439496159553527832e-01,6.34479641914367675781e-01,'none',6.34479641914367675781e-01,NULL);
INSERT INTO "predictions" VALUES(2,1,13,1.20150014758110046386e-01,2.13754549622535705566e-01,6.66095435619354248046e-01,'none',6.66095435619354248046e-01,NULL);
INSERT INTO "predictions" VALUES(2,1,9,0.792783260345459,1.26038685441017150878e-01,8.11780393123626708984e-02,'favor',0.792783260345459,NULL);
INSERT INTO "predictions" VALUES(2,1,3,7.33956992626190185546e-01,1.30679070949554443359e-01,1.35363921523094177246e-01,'favor',7.33956992626190185546e-01,NULL);
INSERT INTO "predictions" VALUES(2,1,1,7.10828304290771484375e-01,1.74684405326843261718e-01,1.14487305283546447753e-01,'favor',7.10828304290771484375e-01,NULL);
INSERT INTO "predictions" VALUES(2,1,7,8.35272014141082763671e-01,7.24916905164718627929e-02,9.22362878918647766113e-02,'favor',8.35272014141082763671e-01,NULL);
INSERT INTO "predictions" VALUES(2,1,5,6.55429363250732421875e-02,2.64511346817016601562e-01,6.6994571685791015625e-01,'none',6.6994571685791015625e-01,NULL);
INSERT INTO "predictions" VALUES(3,1,18,7.90974557399749755859e-01,0.0959632396697998,1.13062269985675811767e-01,'favor',7.90974557399749755859e-01,NULL);
INSERT INTO "predictions" VALUES(3,1,19,1.52741357684135437011e-01,6.68922364711761474609e-01,1.78336307406425476074e-01,'against',6.68922364711761474609e-01,NULL);
INSERT INTO "predictions" VALUES(3,1,20,4.96420599520206451416e-02,0.0921049639582634,0.858253002166748,'none',0.858253002166748,NULL);
CREATE TABLE pseudo_labels (
	run_id INTEGER NOT NULL, 
	target_id INTEGER NOT NULL, 
	text_id INTEGER NOT NULL, 
	round INTEGER, 
	zero_shot_stance VARCHAR, 
	teacher_stance VARCHAR NOT NULL, 
	masked_stance VARCHAR, 
	p_favor DOUBLE NOT NULL, 
	p_against DOUBLE NOT NULL, 
	p_none DOUBLE NOT NULL, 
	stance VARCHAR NOT NULL, 
	confidence DOUBLE NOT NULL, 
	CONSTRAINT pk_pseudo_labels PRIMARY KEY (run_id, target_id, text_id), 
	CONSTRAINT fk_pseudo_labels_run_id FOREIGN KEY(run_id) REFERENCES runs (id), 
	CONSTRAINT fk_pseudo_labels_target_id FOREIGN KEY(target_id) REFERENCES targets (id), 
	CONSTRAINT fk_pseudo_labels_text_id FOREIGN KEY(text_id) REFERENCES texts (id)
);
INSERT INTO "pseudo_labels" VALUES(2,1,15,1,'none','against','none',1.34445771574974060058e-01,2.76754289865493774414e-01,5.88799953460693359375e-01,'none',5.88799953460693359375e-01);
INSERT INTO "pseudo_labels" VALUES(2,1,16,3,'none','against','none',1.32961109280586242675e-01,1.79769963026046752929e-01,6.87268912792205810546e-01,'none',6.87268912792205810546e-01);
INSERT INTO "pseudo_labels" VALUES(2,1,14,2,'none','against','none',2.05039501190185546875e-01,1.30828946828842163085e-01,6.64131522178649902343e-01,'none',6.64131522178649902343e-01);
INSERT INTO "pseudo_labels" VALUES(2,1,17,1,'none','none','none',2.10048243403434753417e-01,1.27878844738006591796e-01,6.62072896957397460937e-01,'none',6.62072896957397460937e-01);
CREATE TABLE rows (
	id INTEGER NOT NULL, 
	"key" VARCHAR NOT NULL, 
	collection_id INTEGER NOT NULL, 
	text_id INTEGER NOT NULL, 
	file_id VARCHAR NOT NULL, 
	stem VARCHAR NOT NULL, 
	group_name VARCHAR NOT NULL, original VARCHAR, original_stem VARCHAR, 
	CONSTRAINT pk_rows PRIMARY KEY (id), 
	CONSTRAINT fk_rows_collection_id FOREIGN KEY(collection_id) REFERENCES collections (id), 
	CONSTRAINT fk_rows_text_id FOREIGN KEY(text_id) REFERENCES texts (id), 
	CONSTRAINT uq_rows_key UNIQUE ("key")
);
INSERT INTO "rows" VALUES(1,'1:1',1,1,'1','84fe23834a267159','',NULL,NULL);
INSERT INTO "rows" VALUES(2,'2:2',1,2,'2','02c589483aac0b25','',NULL,NULL);
INSERT INTO "rows" VALUES(3,'3:3',1,3,'3','d132c1720ca982ca','',NULL,NULL);
INSERT INTO "rows" VALUES(4,'4:4',1,4,'4','f0e7dff917d86660','',NULL,NULL);
INSERT INTO "rows" VALUES(5,'5:5',1,5,'5','d7a07aacde1ee86a','',NULL,NULL);
INSERT INTO "rows" VALUES(6,'6:6',1,6,'6','94067d217e133901','',NULL,NULL);
INSERT INTO "rows" VALUES(7,'7:7',1,7,'7','f99d4c5a69534814','',NULL,NULL);
INSERT INTO "rows" VALUES(8,'8:8',1,8,'8','05bde00971265f0e','',NULL,NULL);
INSERT INTO "rows" VALUES(9,'9:9',1,9,'9','0dbbd791555898dc','',NULL,NULL);
INSERT INTO "rows" VALUES(10,'10:10',1,10,'10','f94406cedb141e90','',NULL,NULL);
INSERT INTO "rows" VALUES(11,'11:11',1,11,'11','2f937a973cebe327','',NULL,NULL);
INSERT INTO "rows" VALUES(12,'12:12',1,12,'12','da464f2bbefe563f','',NULL,NULL);
INSERT INTO "rows" VALUES(13,'13:13',1,13,'13','88ddee92641844ec','',NULL,NULL);
INSERT INTO "rows" VALUES(14,'14:14',1,14,'14','43c27d3a3873cb1b','',NULL,NULL);
INSERT INTO "rows" VALUES(15,'15:15',1,15,'15','62b5df43450ff919','',NULL,NULL);
INSERT INTO "rows" VALUES(16,'16:16',1,16,'16','f0639e9a9aa7fc5c','',NULL,NULL);
INSERT INTO "rows" VALUES(17,'17:17',1,17,'17','509dddd14236ffc9','',NULL,NULL);
INSERT INTO "rows" VALUES(18,'18:18',1,18,'18','74688f36ba66f26a','',NULL,NULL);
INSERT INTO "rows" VALUES(19,'19:19',1,19,'19','23b40a1565e02851','',NULL,NULL);
INSERT INTO "rows" VALUES(20,'20:20',1,20,'20','6e487c1f50bb694c','',NULL,NULL);
INSERT INTO "rows" VALUES(21,'1:repost',1,1,'repost','0904b4ae254dec78','','<p>Three people were run over on Market Street last year. How many more before we get the cars out?</p>','331c26e6bba219ed');
CREATE TABLE run_labels (
	run_id INTEGER NOT NULL, 
	label_id INTEGER NOT NULL, 
	CONSTRAINT pk_run_labels PRIMARY KEY (run_id, label_id), 
	CONSTRAINT fk_run_labels_label_id FOREIGN KEY(label_id) REFERENCES labels (id), 
	CONSTRAINT fk_run_labels_run_id FOREIGN KEY(run_id) REFERENCES runs (id)
);
INSERT INTO "run_labels" VALUES(2,1);
INSERT INTO "run_labels" VALUES(2,2);
INSERT INTO "run_labels" VALUES(2,3);
INSERT INTO "run_labels" VALUES(2,4);
INSERT INTO "run_labels" VALUES(2,5);
INSERT INTO "run_labels" VALUES(2,6);
INSERT INTO "run_labels" VALUES(2,7);
INSERT INTO "run_labels" VALUES(2,8);
INSERT INTO "run_labels" VALUES(2,9);
INSERT INTO "run_labels" VALUES(2,10);
INSERT INTO "run_labels" VALUES(2,11);
INSERT INTO "run_labels" VALUES(2,12);
INSERT INTO "run_labels" VALUES(2,13);
CREATE TABLE run_targets (
	run_id INTEGER NOT NULL, 
	target_id INTEGER NOT NULL, 
	definition_id INTEGER NOT NULL, 
	CONSTRAINT pk_run_targets PRIMARY KEY (run_id, target_id), 
	CONSTRAINT fk_run_targets_definition_id FOREIGN KEY(definition_id) REFERENCES definitions (id), 
	CONSTRAINT fk_run_targets_run_id FOREIGN KEY(run_id) REFERENCES runs (id), 
	CONSTRAINT fk_run_targets_target_id FOREIGN KEY(target_id) REFERENCES targets (id)
);
INSERT INTO "run_targets" VALUES(1,1,1);
INSERT INTO "run_targets" VALUES(2,1,1);
INSERT INTO "run_targets" VALUES(3,1,1);
CREATE TABLE runs (
	id INTEGER NOT NULL, 
	"key" VARCHAR NOT NULL, 
	method VARCHAR NOT NULL, 
	name VARCHAR NOT NULL, 
	backbone VARCHAR NOT NULL, 
	revision VARCHAR, 
	settings JSON NOT NULL, 
	device VARCHAR, 
	last_label_id INTEGER NOT NULL, 
	round INTEGER, 
	trained BOOLEAN NOT NULL, 
	job_id INTEGER, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_runs PRIMARY KEY (id), 
	CONSTRAINT fk_runs_job_id FOREIGN KEY(job_id) REFERENCES jobs (id), 
	CONSTRAINT uq_runs_key UNIQUE ("key")
);
INSERT INTO "runs" VALUES(1,'e8bd4eb8518a439597cdcd49511caa83','imported-model','third model','',NULL,'{"files": {"4": {"file": "answers.csv", "tuned": null}}, "elsewhere": null}',NULL,0,NULL,1,1,'2026-12-31 03:02:10.751753');
INSERT INTO "runs" VALUES(2,'0839c681ba6e42c6b338d47dd6317f9e','stcc','stcc-1','MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33','262ae02f29173eec1c250f90804dc7edc677dcff','{"seed": 0, "pool_size": 1000, "correction": true, "prior": true, "head": "entailment", "whole_model": false, "trainable_layers": 1, "learning_rate": 0.0003, "batch_size": 32, "rounds": 5, "committee": true, "second_opinion": true, "pass_on": 0.3, "contrastive": true, "target_aware": true, "self_training": true, "consistency": true, "augmentation": "target", "transfer": true, "curriculum": true, "steps": 20, "epochs": 1, "teacher_epochs": 10, "lambda_consistency": 1.0, "lambda_contrastive": 0.2, "temperature": 0.3}','CPU (AMD EPYC, 1 thread)',0,5,1,2,'2026-12-31 03:02:13.818647');
INSERT INTO "runs" VALUES(3,'zero-shot:1:fe1c63cb5807e1d55b5b','zero-shot','zero-shot','MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33','262ae02f29173eec1c250f90804dc7edc677dcff','{}',NULL,0,NULL,0,NULL,'2026-12-31 03:02:37.494581');
CREATE TABLE sketches (
	last_text_id INTEGER NOT NULL, 
	scheme VARCHAR NOT NULL, 
	packed BLOB NOT NULL, 
	CONSTRAINT pk_sketches PRIMARY KEY (last_text_id)
);
INSERT INTO "sketches" VALUES(20,'1/2',X'01000000946EB1AFEA23847639AAFE10DFB575C250195F481841AC57A17E7EF6EFD9ED182F6184BA35948218707820CB67E0FF996ADD9E627967F9CD0554833A2724CAFC7A4430C78EAEFC2C2ED4D5B928A50159570D8DCA414F2A603469AF3EB997D381912D787E2A7194D1CB64A5C9C29A8D3A21218E91899B33919DD736DD87F60883020000009635DCC85882ABB33494096F9F98555819B64FC360FFA5FE5E7A4DDBAF11F271B0072A03F4B0D3AACEF66B58E0364957BD08C94F96DD3CD1943D7FFBC8206AB020DC708E329B0E530330CED53A467AE8E78560112BEB60DD0E0FE4C8D26C75E53F672D11185D7200B2AF81F4560E5698CD3FA548E4842538FD927EA31B605B6203000000AAB29163F87A92F9E9739A11F36E2A1A142FFAEFD31843B271113E370AD69DC8214E1081EF016EB5DD52921C6B46B3A48E61E1539AB98490B1D4EE8C371EF8B66CC9F7C09083CF7D7BF4C256E0A7AC53E811A92AC5324E012EE2A3EB35140277206B2A46024C43762583D37BAC8EDD9606AE2852A4DEA4891699E0C3515ADFF004000000414CD4AE57D410F07890E0BD7AB223D7924D61514F20577F54A3CB9CD3CDC50072FFE9F42F09441C91BD8DF36348C33BA665A036EE82C125777258F8A8EE373BA217281D5E2EC6C55AD3956C1342C05B6B3CA30B35AC05845083D80F737CAE55D81DAE6068F1A767F7B22EF61330C52F835BBEB3370929E6D38CEAC1EBDE1CC3050000009E66B8A69A2E52088DDCEA4E53F25F11EC308C5D1F903F43189FDA6E2CADD7ED820F5CE1B090CD204ABFB3032B54CF46688A3B1413C57ADEC76FD1E3B795FC21C1227DC04FF4B63BC5B6A4999A0423EFAC87700E827BA2C38980D00E7601F798A8E67F21DCE18ED96CED7F2B446FCC471E1FBD6A220AC8460855E6C2368C8F0706000000EE09DB4675D66AAE7117DEAB03FCF0633DE4B758E9B1A34BF03296F40C15B6531566EAE1F367E40F8F2F951CA92C6C303AA6B10328D55545D97686B55D479C3FE54D258B6F8C3C91A6A11B58D9F7DF18EAE241BD67951F90AE5541FC42D8FD8EE439E47E626671C675E57D97F9B615A7C4302B197AD1CE0941119311E31210820700000090DBBF3BD5EF93D5F88163B54862A036B6F5EF44A03F0F90C256F78412BC13D0D3A26F95A9E97278BF50CDFF2FC6F793C9A62241664B26E6EC9EA6E2DD03B06AB5B39DE58EF36313B0BE47CB945BE9C848A1A1A754107536682D54E3EA030A5B6A228D435A91B9C58C96C7929461D364C138DE05ED45E363588D0E0962250C86080000000D1399E28338A43FCF0CFD3BAA8D581C1A970A9CE3DE391F1E665C79FA38228A73D6568EA30EBAFF6451204547554324A34240221F6A97657B9BE2FFD657B867F6E26C8947933F5F6372C59AF2EBCDD4234CCAE48B540884FBD877C9B3EEA00ABA0208BABD1B87F436CB8C564085B4D68CE76AAD3BF2362FC20C03329B2D1EC709000000010F16564BB21BF679B3F55608E731503F8739E16762E2E8888D50044BE9978FEB57BC407608EB8FFA31E385FC3AFC8EB1E8F7ACA599D1FBD775607735CA37F6B78B2FA1E361E97B5C5CC2CAB871689A217D461C349C361EA10592B4554CE4D5D93EE2BF278E0460FED90052AD3B56326CA0B804094F7C5F0290F8E432F95F5E0A000000DE65FF588D4513F19C0D3EF1298231A34EF58E29DF45B2C13046F2C216DAA0054C82705741B37C04459DE944C43928B10EE2F9A398C9604E403E66B73C1B5E3E9B1705600EE18F5B8D622B6B6CBEA8C1FD887A019940C11FCFBB8FAAD3D374FEA04420DF3E7571189FE4EEEE60C6B082D1FF59B89171272F2F3D62BB9A14B0380B000000B2E0B46282FCAC7CA39F754403688CAFAC72B8227DD7AF39053259A14FBAC5F1A8F82DF7D7D2E4D55AEE5E5A3F56FE9A148012755287D582F02E0488943933893F949C9DA79D3E4C446064DBFDC1B5868E6B74529D9F19DB9470A457BF8D03461CBA836C733B5A6E8A9D1880736B8CDCD46BEC00378BADC816D888D0E498124D0C000000424F82624F19EA560354A16F23155E891E39082240FE11B4C1EF16F8FE54D232FC97E133A0CE0B04D29A35C00052BB7AB9AFDE5BF760817292FA04B3877C04336F987643E65B3308F5220FF63BFFC73338BEA24E024B3A61299B97EDD6DEFAFEA8B0DC62FDCA8CEEF2667E581A0DED0BE6864DCAF4A4C006BA12E61377B2D93F0D000000B457DF2EA8B70DA06FC05212F1D9750EC5E98C140698449FA7F54B4E177B4E4270714171C4AF4ABD5F01D4FA1CE29FA47C14735441B344E67C8CE9A0299C87F3023A85F35A01F4B675802DABB7DF7230EC8F70EC8496B5031B4D9503189056AECD0E0F56F2E29BA247B5CB334A6796C6B66CA247FD49002DDDECD8375D9B303E0E0000004A23A556D772F0D61C8B59A6AF9E3EA5348ABB795266AD8516FA224245DEE55FDAC6C064DF5CD42AA3A21BCD103DAA27CEEA1ACEC561CF9DA4E008D74883AE89564F0AB558B0A290275D23AA6E3FFA3996D13F85CDA69512D01C311DC162575AC6D6732B0B53657580169B3FBD59E409DEFA2D52D6410E9D07E3042F40A6202E0F00000052E5F9E6EBD407CE1DF41E709DB93EEAD38095E6BD8A588D8921918210612FA0CF03F0F44DF1BF48E79CE3C59BCE1088642618CD084E4CC683E2E080BEAE34FFAB8AE5D8C300B5B95B06568A548195E15855C4319E8ED5F0EEEA88BC98419C61E83A81683A6188429D890FC41FA3FFD3DB1056AD089999052B87370879DB341510000000AC6ECF8889DE641D70A0745D99AF9847F7695B0D9024BE22C6DB297D9C024C1B7F4CF70FBB599D16CCBD6DD67F66213F93F5E6939280AB725C879C00E73BA4FCE3973C125B5F0BE5BC2A88731C3CB620652B0B83C10128B9DDE2B63A86A6A63FC5FF65DFEF9B6C133AE02F18D10592DD77F0D3C77690DE8B016259FF5DA8350511000000021D52FE7F84CA0A0CFE7BA7FE49C2C6094956D7090532835D269F5F2CAC6C05EB33C3E503E5E0DAC56FCDE45DCB6E04E67920F1066AA8C61D3594323B2993E226F8CE06E2AA377CEE7219EDD56C1D85995366701F4FBB1021566E2FC2AD14BB0221B9E18AF810656D2EA612A153228C7049CD2A166FED1279E187FDD07628B812000000E2164E031B24A4E506AA6CA807517BEC89BF7074CCC4DFD2FDBF732348C948962D5B8A4299B702398230924F06AC0A3CF035442F83747B4805878A96384E211AAE5CFDA9A412F3E7DC8FB8E20F7C0280E569677A55442DF4E6A65F2A0044659089FD28905958493670C8331107062E0277DE6A744F17892E0641DAB38E25B03F13000000C8BF13F02CBB1000FC5D0F249276D913D47F5D952E1501142EAB128571103B19F3E969EE502E1605DB085E6CAE74C414B727B2C97BD18FD8078D33796ACD04DABA6728F2B9107B30EF82A74CF437D695D630583FE4BDB06782269EF94E9DD91244F944B8AFE3DF49E5D27D7BF5E95F012AB345E2C1933F437110F8B04B03CA8E14000000CE09B3A8610840F67CC84E4109AF4A21FE93AA3CD7BC13D964023B660AC352A4DAF542710CE948289F0A9F4995B36B9EED13F42D8DA8DE9145D5558447846543EF2CDF63195682D0A96FC6AE7BE5B6C0F4AD6D5E8CC4B0127B4C8A0CAC1A229CB91EB6EB5B07A218D9DD8BB533F19236EA39D76115D6DBD44D536A2B86464A9F');
CREATE TABLE target_rows (
	target_id INTEGER NOT NULL, 
	row_id INTEGER NOT NULL, 
	text_id INTEGER NOT NULL, 
	extra JSON NOT NULL, 
	label_id INTEGER, first_audit_id INTEGER, group_id INTEGER, exclusion_id INTEGER, 
	CONSTRAINT pk_target_rows PRIMARY KEY (target_id, row_id), 
	CONSTRAINT fk_target_rows_label_id FOREIGN KEY(label_id) REFERENCES labels (id), 
	CONSTRAINT fk_target_rows_row_id FOREIGN KEY(row_id) REFERENCES rows (id), 
	CONSTRAINT fk_target_rows_target_id FOREIGN KEY(target_id) REFERENCES targets (id), 
	CONSTRAINT fk_target_rows_text_id FOREIGN KEY(text_id) REFERENCES texts (id)
);
INSERT INTO "target_rows" VALUES(1,1,1,'{"district": "North"}',1,1,1,NULL);
INSERT INTO "target_rows" VALUES(1,2,2,'{"district": "S\u00fcd"}',2,1,NULL,NULL);
INSERT INTO "target_rows" VALUES(1,3,3,'{"district": "North"}',3,1,NULL,NULL);
INSERT INTO "target_rows" VALUES(1,4,4,'{"district": "S\u00fcd"}',4,1,NULL,NULL);
INSERT INTO "target_rows" VALUES(1,5,5,'{"district": "North"}',5,1,NULL,NULL);
INSERT INTO "target_rows" VALUES(1,6,6,'{"district": "S\u00fcd"}',6,1,NULL,NULL);
INSERT INTO "target_rows" VALUES(1,7,7,'{"district": "North"}',7,1,NULL,NULL);
INSERT INTO "target_rows" VALUES(1,8,8,'{"district": "S\u00fcd"}',8,1,NULL,NULL);
INSERT INTO "target_rows" VALUES(1,9,9,'{"district": "North"}',9,1,NULL,NULL);
INSERT INTO "target_rows" VALUES(1,10,10,'{"district": "S\u00fcd"}',10,1,NULL,NULL);
INSERT INTO "target_rows" VALUES(1,11,11,'{"district": "North"}',11,1,NULL,NULL);
INSERT INTO "target_rows" VALUES(1,12,12,'{"district": "S\u00fcd"}',12,1,NULL,NULL);
INSERT INTO "target_rows" VALUES(1,13,13,'{"district": "North"}',NULL,1,NULL,NULL);
INSERT INTO "target_rows" VALUES(1,14,14,'{"district": "S\u00fcd"}',NULL,1,NULL,NULL);
INSERT INTO "target_rows" VALUES(1,15,15,'{"district": "North"}',NULL,1,NULL,NULL);
INSERT INTO "target_rows" VALUES(1,16,16,'{"district": "S\u00fcd"}',16,1,NULL,NULL);
INSERT INTO "target_rows" VALUES(1,17,17,'{"district": "North"}',17,1,NULL,NULL);
INSERT INTO "target_rows" VALUES(1,18,18,'{"district": "S\u00fcd"}',18,1,NULL,NULL);
INSERT INTO "target_rows" VALUES(1,19,19,'{"district": "North"}',19,1,NULL,NULL);
INSERT INTO "target_rows" VALUES(1,20,20,'{"district": "S\u00fcd"}',20,1,NULL,NULL);
INSERT INTO "target_rows" VALUES(1,21,1,'{"district": "North"}',NULL,1,1,NULL);
INSERT INTO "target_rows" VALUES(2,1,1,'{"district": "North"}',NULL,NULL,NULL,NULL);
INSERT INTO "target_rows" VALUES(2,2,2,'{"district": "S\u00fcd"}',NULL,NULL,NULL,NULL);
INSERT INTO "target_rows" VALUES(2,3,3,'{"district": "North"}',NULL,NULL,NULL,NULL);
INSERT INTO "target_rows" VALUES(2,4,4,'{"district": "S\u00fcd"}',NULL,NULL,NULL,NULL);
CREATE TABLE target_texts (
	target_id INTEGER NOT NULL, 
	text_id INTEGER NOT NULL, 
	shuffle BIGINT NOT NULL, 
	length INTEGER NOT NULL, 
	state VARCHAR NOT NULL, 
	rejected VARCHAR, 
	label_id INTEGER, audit BOOLEAN DEFAULT 0 NOT NULL, group_id INTEGER, behind BOOLEAN DEFAULT 0 NOT NULL, repeats INTEGER DEFAULT '1' NOT NULL, part DOUBLE DEFAULT '1' NOT NULL, 
	CONSTRAINT pk_target_texts PRIMARY KEY (target_id, text_id), 
	CONSTRAINT fk_target_texts_label_id FOREIGN KEY(label_id) REFERENCES labels (id), 
	CONSTRAINT fk_target_texts_target_id FOREIGN KEY(target_id) REFERENCES targets (id), 
	CONSTRAINT fk_target_texts_text_id FOREIGN KEY(text_id) REFERENCES texts (id)
);
INSERT INTO "target_texts" VALUES(1,1,801860611804048257,96,'labelled',NULL,1,0,1,0,2,1.0);
INSERT INTO "target_texts" VALUES(1,2,278115057724611042,76,'labelled',NULL,2,0,NULL,0,1,1.0);
INSERT INTO "target_texts" VALUES(1,3,533044697617262907,95,'labelled',NULL,3,0,NULL,0,1,1.0);
INSERT INTO "target_texts" VALUES(1,4,168897669068954769,72,'labelled',NULL,4,0,NULL,0,1,1.0);
INSERT INTO "target_texts" VALUES(1,5,1033396596312115965,92,'labelled',NULL,5,0,NULL,0,1,1.0);
INSERT INTO "target_texts" VALUES(1,6,103523709471020270,74,'labelled',NULL,6,0,NULL,0,1,1.0);
INSERT INTO "target_texts" VALUES(1,7,935510690754393434,89,'labelled',NULL,7,0,NULL,0,1,1.0);
INSERT INTO "target_texts" VALUES(1,8,139105217365101228,71,'labelled',NULL,8,0,NULL,0,1,1.0);
INSERT INTO "target_texts" VALUES(1,9,476515470234076413,92,'labelled',NULL,9,0,NULL,0,1,1.0);
INSERT INTO "target_texts" VALUES(1,10,305582767291285929,64,'labelled',NULL,10,0,NULL,0,1,1.0);
INSERT INTO "target_texts" VALUES(1,11,117911704876851747,106,'labelled',NULL,11,0,NULL,0,1,1.0);
INSERT INTO "target_texts" VALUES(1,12,234266184046039293,59,'labelled',NULL,12,0,NULL,0,1,1.0);
INSERT INTO "target_texts" VALUES(1,13,320307943704367150,26,'labelled',NULL,13,0,NULL,0,1,1.0);
INSERT INTO "target_texts" VALUES(1,14,505317241127378483,40,'open',NULL,NULL,0,NULL,0,1,1.0);
INSERT INTO "target_texts" VALUES(1,15,78556669419403010,103,'open',NULL,NULL,0,NULL,0,1,1.0);
INSERT INTO "target_texts" VALUES(1,16,180783271086720378,88,'labelled',NULL,16,1,NULL,0,1,1.0);
INSERT INTO "target_texts" VALUES(1,17,596272095135654744,81,'labelled',NULL,17,1,NULL,0,1,1.0);
INSERT INTO "target_texts" VALUES(1,18,1019264253634052392,86,'labelled',NULL,18,1,NULL,0,1,1.0);
INSERT INTO "target_texts" VALUES(1,19,751286756029030673,92,'labelled',NULL,19,1,NULL,0,1,1.0);
INSERT INTO "target_texts" VALUES(1,20,1132820475941266188,36,'labelled',NULL,20,1,NULL,0,1,1.0);
INSERT INTO "target_texts" VALUES(2,1,801860611804048257,96,'open',NULL,NULL,0,NULL,0,1,1.0);
INSERT INTO "target_texts" VALUES(2,2,278115057724611042,76,'open',NULL,NULL,0,NULL,0,1,1.0);
INSERT INTO "target_texts" VALUES(2,3,533044697617262907,95,'open',NULL,NULL,0,NULL,0,1,1.0);
INSERT INTO "target_texts" VALUES(2,4,168897669068954769,72,'open',NULL,NULL,0,NULL,0,1,1.0);
CREATE TABLE targets (
	id INTEGER NOT NULL, 
	name VARCHAR NOT NULL, 
	folded_name VARCHAR NOT NULL, 
	archived BOOLEAN NOT NULL, 
	active_run_id INTEGER, 
	created_at DATETIME NOT NULL, double_percent INTEGER DEFAULT '0' NOT NULL, reread_before INTEGER DEFAULT '0' NOT NULL, grouping VARCHAR DEFAULT 'file' NOT NULL, corpus_version INTEGER, rows BIGINT DEFAULT '0' NOT NULL, excluded_rows BIGINT DEFAULT '0' NOT NULL, text_rows BIGINT DEFAULT '0' NOT NULL, texts BIGINT DEFAULT '0' NOT NULL, groups BIGINT DEFAULT '0' NOT NULL, characters BIGINT DEFAULT '0' NOT NULL, class_names JSON DEFAULT '[]' NOT NULL, 
	CONSTRAINT pk_targets PRIMARY KEY (id), 
	CONSTRAINT fk_targets_active_run_id FOREIGN KEY(active_run_id) REFERENCES runs (id), 
	CONSTRAINT uq_targets_folded_name UNIQUE (folded_name)
);
INSERT INTO "targets" VALUES(1,'a car-free city centre','a car-free city centre',0,2,'2026-12-31 03:02:02.609256',0,0,'file',1,21,0,21,20,20,1538,'[]');
INSERT INTO "targets" VALUES(2,'free buses','free buses',0,NULL,'2026-12-31 03:02:04.209039',0,0,'file',1,4,0,4,4,4,339,'[]');
CREATE TABLE texts (
	id INTEGER NOT NULL, 
	digest VARCHAR NOT NULL, 
	body VARCHAR NOT NULL, 
	context VARCHAR NOT NULL, language VARCHAR DEFAULT '' NOT NULL, 
	CONSTRAINT pk_texts PRIMARY KEY (id), 
	CONSTRAINT uq_texts_digest UNIQUE (digest)
);
INSERT INTO "texts" VALUES(1,'b20c7fa5df52b81c811c37770568b1bc','Three people were run over on Market Street last year. How many more before we get the cars out?','','en');
INSERT INTO "texts" VALUES(2,'3dc102be65cd9e2675bbd059675d2230','About two hundred people attended last night''s public meeting on the centre.','','en');
INSERT INTO "texts" VALUES(3,'765c1540ae1e93b338895ef0863ebb1a','The next town has free parking and open roads. Guess where I''ll be doing my Christmas shopping.','','en');
INSERT INTO "texts" VALUES(4,'2580b89003f1c9184fbbeee0adc0e4d9','Gutted that the trial ends next week and the traffic comes roaring back.','','en');
INSERT INTO "texts" VALUES(5,'e575cbaab480afd3965ccc65a9959cac','They tried this down the coast and quietly undid it two years later. Why repeat the mistake?','','en');
INSERT INTO "texts" VALUES(6,'16fca43e8d9d4ee7b6c6c63168db9357','We pay our taxes for those streets and we should be able to drive on them.','','en');
INSERT INTO "texts" VALUES(7,'cfb9a0445fef55afa56eb7580bceff50','Not perfect, and the signs need work, but I wouldn''t go back to the traffic for anything.','','en');
INSERT INTO "texts" VALUES(8,'1ee33754b734aac94a372661bd5b4a45','Great idea, I''ll just carry the new washing machine home on my bicycle.','','en');
INSERT INTO "texts" VALUES(9,'69cec4ba547c4fd47eeaf05449240500','As a nurse on a respiratory ward, I urge you to go ahead with the traffic ban without delay.','','en');
INSERT INTO "texts" VALUES(10,'43da5e865e0c1a92a607a0894b2f320d','The consultation on the car-free centre closes on Friday at 5pm.','','en');
INSERT INTO "texts" VALUES(11,'1a2e812240ba2234d177c950b6707bdd','The cathedral is black with exhaust soot. Taking the traffic away is the only way to save the old quarter.','','en');
INSERT INTO "texts" VALUES(12,'34047da6af350fd19122f611322cc026','Still making up my mind. I''d like to see the figures first.','','en');
INSERT INTO "texts" VALUES(13,'471f660b33c102edf9c028c454a3776b','Streets are for people 🚶🚲🌳','','en');
INSERT INTO "texts" VALUES(14,'7033f5a80471e334893da8b05ad105e1','Stop telling grown adults how to travel.','','en');
INSERT INTO "texts" VALUES(15,'11716dfe77b3702a1a33f2138b0d3b4a','I''m a plumber with 200 kg of tools. I''ve stopped taking jobs in the centre, and so has everyone I know.','','en');
INSERT INTO "texts" VALUES(16,'282456d5e75057aa8e17dea5a3a08675','We swapped cars at 15 mph for delivery bikes at 25 on the pavement. It was safer before.','','en');
INSERT INTO "texts" VALUES(17,'846624fb409e358960ea28393f9bf51a','Sensors have been installed at eight junctions to count vehicles and pedestrians.','','en');
INSERT INTO "texts" VALUES(18,'e2527703a1c81285f46d64fdcb93329f','Less tarmac, more trees. The centre was unbearable last summer and this plan fixes it.','','en');
INSERT INTO "texts" VALUES(19,'a6d1b52f990e1113d56efa6fdb42773d','I voted for this lot and I cycle most days, but shutting the whole centre is a step too far.','','en');
INSERT INTO "texts" VALUES(20,'fb896388ec4a30c31ac6c5b95c0bffb1','Why has my water bill gone up again?','','en');
CREATE INDEX ix_jobs_status ON jobs (status);
CREATE INDEX ix_rows_collection_id ON rows (collection_id);
CREATE INDEX ix_rows_stem ON rows (stem);
CREATE INDEX ix_losses_run_id ON losses (run_id);
CREATE UNIQUE INDEX ix_definitions_target_id_version ON definitions (target_id, version);
CREATE INDEX ix_labels_batch ON labels (batch);
CREATE INDEX ix_labels_target_id_id ON labels (target_id, id);
CREATE INDEX ix_labels_target_id_text_id ON labels (target_id, text_id);
CREATE INDEX ix_labels_undoes_id ON labels (undoes_id);
CREATE INDEX ix_target_rows_row_id_target_id ON target_rows (row_id, target_id);
CREATE INDEX ix_target_rows_target_id_text_id ON target_rows (target_id, text_id);
CREATE INDEX ix_target_texts_target_id_shuffle ON target_texts (target_id, shuffle);
CREATE INDEX ix_target_texts_target_id_state_shuffle ON target_texts (target_id, state, shuffle);
CREATE INDEX ix_target_texts_text_id ON target_texts (text_id);
CREATE INDEX ix_target_rows_target_id_first_audit_id ON target_rows (target_id, first_audit_id);
CREATE INDEX ix_target_rows_target_id_group_id ON target_rows (target_id, group_id) WHERE group_id IS NOT NULL;
CREATE INDEX ix_target_texts_target_id_group_id ON target_texts (target_id, group_id) WHERE group_id IS NOT NULL;
CREATE INDEX ix_target_texts_target_id_repeats ON target_texts (target_id, repeats) WHERE repeats > 1;
CREATE INDEX ix_groups_target_id_rows ON groups (target_id, rows);
CREATE INDEX ix_rows_original_stem ON rows (original_stem) WHERE original_stem IS NOT NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('jobs',4);
COMMIT;
