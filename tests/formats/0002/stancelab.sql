BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0002');
CREATE TABLE audits (
	id INTEGER NOT NULL, 
	target_id INTEGER NOT NULL, 
	seed INTEGER NOT NULL, 
	rows INTEGER NOT NULL, 
	file VARCHAR, 
	analyst VARCHAR NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_audits PRIMARY KEY (id), 
	CONSTRAINT fk_audits_target_id FOREIGN KEY(target_id) REFERENCES targets (id)
);
INSERT INTO "audits" VALUES(1,1,541476,21,'audit.csv','second model','2026-12-26 10:42:51.857731');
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
INSERT INTO "collections" VALUES(1,'posts.csv','50f5054cf98f7b41e7e2fb5af32c330b',1,21,'2026-12-26 10:42:47.441383');
INSERT INTO "collections" VALUES(2,'few.csv','f6b838df07a5db6c19479b6a58899150',22,4,'2026-12-26 10:42:48.941627');
INSERT INTO "collections" VALUES(3,'audit.csv','a5d2d542db7c5b36aab1c9ded5121944',26,5,'2026-12-26 10:42:51.813358');
CREATE TABLE definitions (
	id INTEGER NOT NULL, 
	target_id INTEGER NOT NULL, 
	version INTEGER NOT NULL, 
	name VARCHAR NOT NULL, 
	favor VARCHAR NOT NULL, 
	against VARCHAR NOT NULL, 
	guidelines VARCHAR NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_definitions PRIMARY KEY (id), 
	CONSTRAINT fk_definitions_target_id FOREIGN KEY(target_id) REFERENCES targets (id)
);
INSERT INTO "definitions" VALUES(1,1,1,'a car-free city centre','The author of this text supports {target}.','The author of this text opposes {target}.','','2026-12-26 10:42:47.436498');
INSERT INTO "definitions" VALUES(2,2,1,'free buses','The author of this text supports {target}.','The author of this text opposes {target}.','','2026-12-26 10:42:48.927060');
CREATE TABLE draws (
	audit_id INTEGER NOT NULL, 
	place INTEGER NOT NULL, 
	row_id INTEGER NOT NULL, 
	CONSTRAINT pk_draws PRIMARY KEY (audit_id, place), 
	CONSTRAINT fk_draws_audit_id FOREIGN KEY(audit_id) REFERENCES audits (id), 
	CONSTRAINT fk_draws_row_id FOREIGN KEY(row_id) REFERENCES rows (id)
);
INSERT INTO "draws" VALUES(1,0,20);
INSERT INTO "draws" VALUES(1,1,17);
INSERT INTO "draws" VALUES(1,2,16);
INSERT INTO "draws" VALUES(1,3,18);
INSERT INTO "draws" VALUES(1,4,19);
INSERT INTO "draws" VALUES(1,5,9);
INSERT INTO "draws" VALUES(1,6,4);
INSERT INTO "draws" VALUES(1,7,7);
INSERT INTO "draws" VALUES(1,8,21);
INSERT INTO "draws" VALUES(1,9,10);
INSERT INTO "draws" VALUES(1,10,8);
INSERT INTO "draws" VALUES(1,11,11);
INSERT INTO "draws" VALUES(1,12,13);
INSERT INTO "draws" VALUES(1,13,12);
INSERT INTO "draws" VALUES(1,14,2);
INSERT INTO "draws" VALUES(1,15,1);
INSERT INTO "draws" VALUES(1,16,15);
INSERT INTO "draws" VALUES(1,17,6);
INSERT INTO "draws" VALUES(1,18,3);
INSERT INTO "draws" VALUES(1,19,5);
INSERT INTO "draws" VALUES(1,20,14);
CREATE TABLE facts (
	name VARCHAR NOT NULL, 
	value JSON NOT NULL, 
	CONSTRAINT pk_facts PRIMARY KEY (name)
);
INSERT INTO "facts" VALUES('has_gpu','false');
INSERT INTO "facts" VALUES('device','"CPU (AMD EPYC, 1 thread)"');
INSERT INTO "facts" VALUES('totals:2:1','{"rows": 21, "sums": [15, 5, 2, 9, 5.3072193041443825, 2.911754958331585, 7.781025715172291, 2.6005237339605456, 0.8827729625230566, 1.8239226470640393, 0.8827729625230566, 0.9252857110142548, 1.103696291663002, 1.8239226470640393, 1.103696291663002, 4.853406707821547]}');
INSERT INTO "facts" VALUES('totals:1:1','{"rows": 21, "sums": [20, 8, 4, 9, 7.60712281614542, 5.917478144168854, 7.475399129092693, 3.8686928032605703, 1.8514206796589452, 1.8870093853676444, 1.8514206796589452, 2.010206867236551, 2.0558506205984655, 1.8870093853676444, 2.0558506205984655, 3.532539137066707]}');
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
	updated_at DATETIME NOT NULL, 
	CONSTRAINT uq_jobs_key UNIQUE ("key")
);
INSERT INTO "jobs" VALUES(1,'train','aef451170e874bbe8b44d81629bc91e8',NULL,'done','ed14733b705447639b53a46ba1fcced1','command-40ba28ec721247f8bebf3946893fa4c8','{"backbone": "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33", "preset": "cpu", "changes": {"seed": 0}, "pause": false, "hold_out": false, "seconds": 2.891328, "sources": []}','{"marks": [0.0, 0.4676276935355147, 0.47486522541977677, 0.5110528848410872, 0.5653343739730529, 0.6377096928156737, 0.7281788413689497, 0.8367418196328811, 1.0], "sources": [], "seconds": 43.991427576000206, "read chunks": 2, "read": true}',1.0,'',NULL,'2026-12-26 10:42:53.186785','2026-12-26 10:43:38.621001');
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
INSERT INTO "labels" VALUES(1,'import:491163659a464982:0',1,1,1,1,'label','favor','analyst',0,'','model','import',NULL,NULL,NULL,NULL,'2026-12-26 10:42:47.462903',1);
INSERT INTO "labels" VALUES(2,'import:491163659a464982:1',1,1,2,2,'label','none','analyst',0,'','model','import',NULL,NULL,NULL,NULL,'2026-12-26 10:42:47.462918',1);
INSERT INTO "labels" VALUES(3,'import:491163659a464982:2',1,1,3,3,'label','against','analyst',0,'','model','import',NULL,NULL,NULL,NULL,'2026-12-26 10:42:47.462922',1);
INSERT INTO "labels" VALUES(4,'import:491163659a464982:3',1,1,4,4,'label','favor','analyst',0,'','model','import',NULL,NULL,NULL,NULL,'2026-12-26 10:42:47.462925',1);
INSERT INTO "labels" VALUES(5,'import:491163659a464982:4',1,1,5,5,'label','against','analyst',0,'','model','import',NULL,NULL,NULL,NULL,'2026-12-26 10:42:47.462929',1);
INSERT INTO "labels" VALUES(6,'import:491163659a464982:5',1,1,6,6,'label','against','analyst',0,'','model','import',NULL,NULL,NULL,NULL,'2026-12-26 10:42:47.462932',1);
INSERT INTO "labels" VALUES(7,'import:491163659a464982:6',1,1,7,7,'label','favor','analyst',0,'','model','import',NULL,NULL,NULL,NULL,'2026-12-26 10:42:47.462935',1);
INSERT INTO "labels" VALUES(8,'import:491163659a464982:7',1,1,8,8,'label','against','analyst',0,'','model','import',NULL,NULL,NULL,NULL,'2026-12-26 10:42:47.462938',1);
INSERT INTO "labels" VALUES(9,'import:491163659a464982:8',1,1,9,9,'label','favor','analyst',0,'','model','import',NULL,NULL,NULL,NULL,'2026-12-26 10:42:47.462941',1);
INSERT INTO "labels" VALUES(10,'import:491163659a464982:9',1,1,10,10,'label','none','analyst',0,'','model','import',NULL,NULL,NULL,NULL,'2026-12-26 10:42:47.462943',1);
INSERT INTO "labels" VALUES(11,'import:491163659a464982:10',1,1,11,11,'label','favor','analyst',0,'','model','import',NULL,NULL,NULL,NULL,'2026-12-26 10:42:47.462946',1);
INSERT INTO "labels" VALUES(12,'import:491163659a464982:11',1,1,12,12,'label','none','analyst',0,'','model','import',NULL,NULL,NULL,NULL,'2026-12-26 10:42:47.462949',1);
INSERT INTO "labels" VALUES(13,'db26273f82574a51876e18bb046d91d1:13',1,1,13,NULL,'label','none','analyst',0,'','model','search',NULL,NULL,'db26273f82574a51876e18bb046d91d1',NULL,'2026-12-26 10:42:50.447210',0);
INSERT INTO "labels" VALUES(14,'d766f177cceb4a658f63118ad6f05b04:1',1,1,1,NULL,'clear',NULL,'analyst',0,'','model','search',NULL,NULL,'d766f177cceb4a658f63118ad6f05b04',NULL,'2026-12-26 10:42:50.470801',0);
INSERT INTO "labels" VALUES(15,'d766f177cceb4a658f63118ad6f05b04:14',1,1,14,NULL,'clear',NULL,'analyst',0,'','model','search',NULL,NULL,'d766f177cceb4a658f63118ad6f05b04',NULL,'2026-12-26 10:42:50.470817',0);
INSERT INTO "labels" VALUES(16,'undo:d766f177cceb4a658f63118ad6f05b04:1',1,1,1,NULL,'undo',NULL,'analyst',0,'','model','search',NULL,NULL,NULL,14,'2026-12-26 10:42:50.484606',0);
INSERT INTO "labels" VALUES(17,'undo:d766f177cceb4a658f63118ad6f05b04:14',1,1,14,NULL,'undo',NULL,'analyst',0,'','model','search',NULL,NULL,NULL,15,'2026-12-26 10:42:50.484621',0);
INSERT INTO "labels" VALUES(18,'import:06d012ee52794c97:0',1,1,16,16,'label','against','analyst',0,'','second model','audit',NULL,NULL,NULL,NULL,'2026-12-26 10:42:51.831269',1);
INSERT INTO "labels" VALUES(19,'import:06d012ee52794c97:1',1,1,17,17,'label','none','analyst',0,'','second model','audit',NULL,NULL,NULL,NULL,'2026-12-26 10:42:51.831285',1);
INSERT INTO "labels" VALUES(20,'import:06d012ee52794c97:2',1,1,18,18,'label','favor','analyst',0,'','second model','audit',NULL,NULL,NULL,NULL,'2026-12-26 10:42:51.831291',1);
INSERT INTO "labels" VALUES(21,'import:06d012ee52794c97:3',1,1,19,19,'label','against','analyst',0,'','second model','audit',NULL,NULL,NULL,NULL,'2026-12-26 10:42:51.831294',1);
INSERT INTO "labels" VALUES(22,'import:06d012ee52794c97:4',1,1,20,20,'label','none','analyst',0,'','second model','audit',NULL,NULL,NULL,NULL,'2026-12-26 10:42:51.831297',1);
CREATE TABLE losses (
	id INTEGER NOT NULL, 
	run_id INTEGER NOT NULL, 
	round INTEGER NOT NULL, 
	fraction DOUBLE NOT NULL, 
	terms JSON NOT NULL, 
	CONSTRAINT pk_losses PRIMARY KEY (id), 
	CONSTRAINT fk_losses_run_id FOREIGN KEY(run_id) REFERENCES runs (id)
);
INSERT INTO "losses" VALUES(1,1,0,0.1,'{"supervised": 1.2257689237594604, "contrastive": 2.6857290267944336}');
INSERT INTO "losses" VALUES(2,1,0,0.8,'{"supervised": 0.9227418048041207, "contrastive": 2.4423534188951765}');
INSERT INTO "losses" VALUES(3,1,0,1.0,'{"supervised": 0.8195924162864685, "contrastive": 2.3450284004211426}');
INSERT INTO "losses" VALUES(4,1,1,1.0,'{"supervised": 1.1704826354980469, "self_training": 0.9426842331886292, "consistency": 0.6855889558792114, "contrastive": 2.740020275115967}');
INSERT INTO "losses" VALUES(5,1,2,1.0,'{"supervised": 1.1951916217803955, "self_training": 0.9951598644256592, "consistency": 0.6624647378921509, "contrastive": 2.725921154022217}');
INSERT INTO "losses" VALUES(6,1,3,1.0,'{"supervised": 1.1987872123718262, "self_training": 1.0158991813659668, "consistency": 0.6569477915763855, "contrastive": 2.7256059646606445}');
INSERT INTO "losses" VALUES(7,1,4,1.0,'{"supervised": 1.2142460346221924, "self_training": 1.0198969841003418, "consistency": 0.6716300249099731, "contrastive": 2.7728993892669678}');
INSERT INTO "losses" VALUES(8,1,5,1.0,'{"supervised": 1.1730986833572388, "self_training": 0.969554603099823, "consistency": 0.6503720283508301, "contrastive": 2.739449977874756}');
CREATE TABLE predictions (
	run_id INTEGER NOT NULL, 
	target_id INTEGER NOT NULL, 
	text_id INTEGER NOT NULL, 
	p_favor DOUBLE NOT NULL, 
	p_against DOUBLE NOT NULL, 
	p_none DOUBLE NOT NULL, 
	stance VARCHAR NOT NULL, 
	confidence DOUBLE NOT NULL, 
	CONSTRAINT pk_predictions PRIMARY KEY (run_id, target_id, text_id), 
	CONSTRAINT fk_predictions_run_id FOREIGN KEY(run_id) REFERENCES runs (id), 
	CONSTRAINT fk_predictions_target_id FOREIGN KEY(target_id) REFERENCES targets (id), 
	CONSTRAINT fk_predictions_text_id FOREIGN KEY(text_id) REFERENCES texts (id)
);
INSERT INTO "predictions" VALUES(2,1,6,1.53462454676628112792e-01,3.1160697340965270996e-01,5.34930527210235595703e-01,'none',5.34930527210235595703e-01);
INSERT INTO "predictions" VALUES(2,1,11,6.81189835071563720703e-01,2.18254894018173217773e-01,1.0055532306432723999e-01,'favor',6.81189835071563720703e-01);
INSERT INTO "predictions" VALUES(2,1,8,2.11228400468826293945e-01,1.06701016426086425781e-01,6.82070493698120117187e-01,'none',6.82070493698120117187e-01);
INSERT INTO "predictions" VALUES(2,1,4,2.15604230761528015136e-01,1.22323758900165557861e-01,6.62072002887725830078e-01,'none',6.62072002887725830078e-01);
INSERT INTO "predictions" VALUES(2,1,12,6.14628717303276062011e-02,4.60799448192119598388e-02,0.892457127571106,'none',0.892457127571106);
INSERT INTO "predictions" VALUES(2,1,2,2.67151325941085815429e-01,1.1673291027545928955e-01,6.16115748882293701171e-01,'none',6.16115748882293701171e-01);
INSERT INTO "predictions" VALUES(2,1,10,6.21417522430419921875e-01,7.04963058233261108398e-02,3.08086186647415161132e-01,'favor',6.21417522430419921875e-01);
INSERT INTO "predictions" VALUES(2,1,13,1.64271816611289978027e-01,0.184817373752594,6.50910794734954833984e-01,'none',6.50910794734954833984e-01);
INSERT INTO "predictions" VALUES(2,1,9,5.71728587150573730468e-01,1.04972608387470245361e-01,0.323298841714859,'favor',5.71728587150573730468e-01);
INSERT INTO "predictions" VALUES(2,1,3,8.60133290290832519531e-01,2.98443771898746490478e-02,1.10022321343421936035e-01,'favor',8.60133290290832519531e-01);
INSERT INTO "predictions" VALUES(2,1,1,2.92615771293640136718e-01,5.59781253337860107421e-01,1.47602990269660949707e-01,'against',5.59781253337860107421e-01);
INSERT INTO "predictions" VALUES(2,1,7,4.53847706317901611328e-01,1.15859776735305786132e-01,0.430292546749115,'favor',4.53847706317901611328e-01);
INSERT INTO "predictions" VALUES(2,1,5,7.88388326764106750488e-02,9.95622053742408752441e-02,0.821599006652832,'none',0.821599006652832);
INSERT INTO "predictions" VALUES(2,1,15,2.63576656579971313476e-01,1.66185364127159118652e-01,0.570237934589386,'none',0.570237934589386);
INSERT INTO "predictions" VALUES(2,1,14,1.18074230849742889404e-01,9.87549424171447753906e-02,7.83170878887176513671e-01,'none',7.83170878887176513671e-01);
INSERT INTO "predictions" VALUES(1,1,15,1.57710731029510498046e-01,5.283412933349609375e-01,3.13948005437850952148e-01,'against',5.283412933349609375e-01);
INSERT INTO "predictions" VALUES(1,1,14,2.05335557460784912109e-01,2.12182775139808654785e-01,5.82481682300567626953e-01,'none',5.82481682300567626953e-01);
INSERT INTO "predictions" VALUES(1,1,6,2.47383609414100646972e-01,4.90907043218612670898e-01,2.61709332466125488281e-01,'against',4.90907043218612670898e-01);
INSERT INTO "predictions" VALUES(1,1,11,0.742963969707489,1.65605321526527404785e-01,9.14307311177253723144e-02,'favor',0.742963969707489);
INSERT INTO "predictions" VALUES(1,1,8,1.71636536717414855957e-01,5.63791155815124511718e-01,2.64572322368621826171e-01,'against',5.63791155815124511718e-01);
INSERT INTO "predictions" VALUES(1,1,4,5.25858342647552490234e-01,1.81836172938346862792e-01,2.9230549931526184082e-01,'favor',5.25858342647552490234e-01);
INSERT INTO "predictions" VALUES(1,1,16,2.97782123088836669921e-01,2.91051536798477172851e-01,4.11166340112686157226e-01,'none',4.11166340112686157226e-01);
INSERT INTO "predictions" VALUES(1,1,12,1.0344018787145614624e-01,2.23666638135910034179e-01,6.72893166542053222656e-01,'none',6.72893166542053222656e-01);
INSERT INTO "predictions" VALUES(1,1,2,9.67510342597961425781e-02,2.08691254258155822753e-01,6.94557726383209228515e-01,'none',6.94557726383209228515e-01);
INSERT INTO "predictions" VALUES(1,1,10,1.94003939628601074218e-01,1.28161072731018066406e-01,6.77834987640380859375e-01,'none',6.77834987640380859375e-01);
INSERT INTO "predictions" VALUES(1,1,13,1.55709996819496154785e-01,2.13563516736030578613e-01,6.30726456642150878906e-01,'none',6.30726456642150878906e-01);
INSERT INTO "predictions" VALUES(1,1,9,6.7477613687515258789e-01,0.198972687125206,1.26251175999641418457e-01,'favor',6.7477613687515258789e-01);
INSERT INTO "predictions" VALUES(1,1,3,5.0798612833023071289e-01,2.76823908090591430664e-01,2.15189978480339050292e-01,'favor',5.0798612833023071289e-01);
INSERT INTO "predictions" VALUES(1,1,17,2.15416133403778076171e-01,0.257033109664917,5.2755075693130493164e-01,'none',5.2755075693130493164e-01);
INSERT INTO "predictions" VALUES(1,1,19,3.32688719034194946289e-01,4.37940269708633422851e-01,2.29370996356010437011e-01,'against',4.37940269708633422851e-01);
INSERT INTO "predictions" VALUES(1,1,1,6.43349468708038330078e-01,2.13398709893226623535e-01,1.43251836299896240234e-01,'favor',6.43349468708038330078e-01);
INSERT INTO "predictions" VALUES(1,1,7,7.94040501117706298828e-01,1.06229066848754882812e-01,9.9730446934700012207e-02,'favor',7.94040501117706298828e-01);
INSERT INTO "predictions" VALUES(1,1,18,5.75789093971252441406e-01,2.48313158750534057617e-01,1.75897732377052307128e-01,'favor',5.75789093971252441406e-01);
INSERT INTO "predictions" VALUES(1,1,5,1.61327838897705078125e-01,4.04462099075317382812e-01,4.34210062026977539062e-01,'none',4.34210062026977539062e-01);
INSERT INTO "predictions" VALUES(1,1,20,1.59823298454284667968e-01,3.53108644485473632812e-01,4.87068057060241699218e-01,'none',4.87068057060241699218e-01);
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
INSERT INTO "pseudo_labels" VALUES(1,1,15,1,'none','against','none',1.57710731029510498046e-01,5.283412933349609375e-01,3.13948005437850952148e-01,'against',5.283412933349609375e-01);
INSERT INTO "pseudo_labels" VALUES(1,1,14,1,'none','none','none',2.05335557460784912109e-01,2.12182775139808654785e-01,5.82481682300567626953e-01,'none',5.82481682300567626953e-01);
CREATE TABLE rows (
	id INTEGER NOT NULL, 
	"key" VARCHAR NOT NULL, 
	collection_id INTEGER NOT NULL, 
	text_id INTEGER NOT NULL, 
	file_id VARCHAR NOT NULL, 
	stem VARCHAR NOT NULL, 
	group_name VARCHAR NOT NULL, 
	CONSTRAINT pk_rows PRIMARY KEY (id), 
	CONSTRAINT fk_rows_collection_id FOREIGN KEY(collection_id) REFERENCES collections (id), 
	CONSTRAINT fk_rows_text_id FOREIGN KEY(text_id) REFERENCES texts (id), 
	CONSTRAINT uq_rows_key UNIQUE ("key")
);
INSERT INTO "rows" VALUES(1,'1:1',1,1,'1','84fe23834a267159','');
INSERT INTO "rows" VALUES(2,'2:2',1,2,'2','02c589483aac0b25','');
INSERT INTO "rows" VALUES(3,'3:3',1,3,'3','d132c1720ca982ca','');
INSERT INTO "rows" VALUES(4,'4:4',1,4,'4','f0e7dff917d86660','');
INSERT INTO "rows" VALUES(5,'5:5',1,5,'5','d7a07aacde1ee86a','');
INSERT INTO "rows" VALUES(6,'6:6',1,6,'6','94067d217e133901','');
INSERT INTO "rows" VALUES(7,'7:7',1,7,'7','f99d4c5a69534814','');
INSERT INTO "rows" VALUES(8,'8:8',1,8,'8','05bde00971265f0e','');
INSERT INTO "rows" VALUES(9,'9:9',1,9,'9','0dbbd791555898dc','');
INSERT INTO "rows" VALUES(10,'10:10',1,10,'10','f94406cedb141e90','');
INSERT INTO "rows" VALUES(11,'11:11',1,11,'11','2f937a973cebe327','');
INSERT INTO "rows" VALUES(12,'12:12',1,12,'12','da464f2bbefe563f','');
INSERT INTO "rows" VALUES(13,'13:13',1,13,'13','88ddee92641844ec','');
INSERT INTO "rows" VALUES(14,'14:14',1,14,'14','43c27d3a3873cb1b','');
INSERT INTO "rows" VALUES(15,'15:15',1,15,'15','62b5df43450ff919','');
INSERT INTO "rows" VALUES(16,'16:16',1,16,'16','f0639e9a9aa7fc5c','');
INSERT INTO "rows" VALUES(17,'17:17',1,17,'17','509dddd14236ffc9','');
INSERT INTO "rows" VALUES(18,'18:18',1,18,'18','74688f36ba66f26a','');
INSERT INTO "rows" VALUES(19,'19:19',1,19,'19','23b40a1565e02851','');
INSERT INTO "rows" VALUES(20,'20:20',1,20,'20','6e487c1f50bb694c','');
INSERT INTO "rows" VALUES(21,'1:repost',1,1,'repost','0904b4ae254dec78','');
CREATE TABLE run_labels (
	run_id INTEGER NOT NULL, 
	label_id INTEGER NOT NULL, 
	CONSTRAINT pk_run_labels PRIMARY KEY (run_id, label_id), 
	CONSTRAINT fk_run_labels_label_id FOREIGN KEY(label_id) REFERENCES labels (id), 
	CONSTRAINT fk_run_labels_run_id FOREIGN KEY(run_id) REFERENCES runs (id)
);
INSERT INTO "run_labels" VALUES(1,1);
INSERT INTO "run_labels" VALUES(1,2);
INSERT INTO "run_labels" VALUES(1,3);
INSERT INTO "run_labels" VALUES(1,4);
INSERT INTO "run_labels" VALUES(1,5);
INSERT INTO "run_labels" VALUES(1,6);
INSERT INTO "run_labels" VALUES(1,7);
INSERT INTO "run_labels" VALUES(1,8);
INSERT INTO "run_labels" VALUES(1,9);
INSERT INTO "run_labels" VALUES(1,10);
INSERT INTO "run_labels" VALUES(1,11);
INSERT INTO "run_labels" VALUES(1,12);
INSERT INTO "run_labels" VALUES(1,13);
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
INSERT INTO "runs" VALUES(1,'95617271d8cf41adbcfade230403d475','stcc','stcc-1','MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33','262ae02f29173eec1c250f90804dc7edc677dcff','{"seed": 0, "pool_size": 1000, "correction": true, "head": "entailment", "whole_model": false, "trainable_layers": 1, "learning_rate": 0.0003, "batch_size": 32, "rounds": 5, "contrastive": true, "target_aware": true, "self_training": true, "consistency": true, "augmentation": "target", "transfer": true, "curriculum": true, "epochs": 1, "teacher_epochs": 10, "lambda_consistency": 1.0, "lambda_contrastive": 0.2, "temperature": 0.3}','CPU (AMD EPYC, 1 thread)',0,5,1,1,'2026-12-26 10:42:53.188594');
INSERT INTO "runs" VALUES(2,'zero-shot:1:fe1c63cb5807e1d55b5b','zero-shot','zero-shot','MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33','262ae02f29173eec1c250f90804dc7edc677dcff','{}',NULL,0,NULL,0,NULL,'2026-12-26 10:43:03.968286');
CREATE TABLE target_rows (
	target_id INTEGER NOT NULL, 
	row_id INTEGER NOT NULL, 
	text_id INTEGER NOT NULL, 
	extra JSON NOT NULL, 
	label_id INTEGER, first_audit_id INTEGER, 
	CONSTRAINT pk_target_rows PRIMARY KEY (target_id, row_id), 
	CONSTRAINT fk_target_rows_label_id FOREIGN KEY(label_id) REFERENCES labels (id), 
	CONSTRAINT fk_target_rows_row_id FOREIGN KEY(row_id) REFERENCES rows (id), 
	CONSTRAINT fk_target_rows_target_id FOREIGN KEY(target_id) REFERENCES targets (id), 
	CONSTRAINT fk_target_rows_text_id FOREIGN KEY(text_id) REFERENCES texts (id)
);
INSERT INTO "target_rows" VALUES(1,1,1,'{"district": "North"}',1,1);
INSERT INTO "target_rows" VALUES(1,2,2,'{"district": "S\u00fcd"}',2,1);
INSERT INTO "target_rows" VALUES(1,3,3,'{"district": "North"}',3,1);
INSERT INTO "target_rows" VALUES(1,4,4,'{"district": "S\u00fcd"}',4,1);
INSERT INTO "target_rows" VALUES(1,5,5,'{"district": "North"}',5,1);
INSERT INTO "target_rows" VALUES(1,6,6,'{"district": "S\u00fcd"}',6,1);
INSERT INTO "target_rows" VALUES(1,7,7,'{"district": "North"}',7,1);
INSERT INTO "target_rows" VALUES(1,8,8,'{"district": "S\u00fcd"}',8,1);
INSERT INTO "target_rows" VALUES(1,9,9,'{"district": "North"}',9,1);
INSERT INTO "target_rows" VALUES(1,10,10,'{"district": "S\u00fcd"}',10,1);
INSERT INTO "target_rows" VALUES(1,11,11,'{"district": "North"}',11,1);
INSERT INTO "target_rows" VALUES(1,12,12,'{"district": "S\u00fcd"}',12,1);
INSERT INTO "target_rows" VALUES(1,13,13,'{"district": "North"}',NULL,1);
INSERT INTO "target_rows" VALUES(1,14,14,'{"district": "S\u00fcd"}',NULL,1);
INSERT INTO "target_rows" VALUES(1,15,15,'{"district": "North"}',NULL,1);
INSERT INTO "target_rows" VALUES(1,16,16,'{"district": "S\u00fcd"}',18,1);
INSERT INTO "target_rows" VALUES(1,17,17,'{"district": "North"}',19,1);
INSERT INTO "target_rows" VALUES(1,18,18,'{"district": "S\u00fcd"}',20,1);
INSERT INTO "target_rows" VALUES(1,19,19,'{"district": "North"}',21,1);
INSERT INTO "target_rows" VALUES(1,20,20,'{"district": "S\u00fcd"}',22,1);
INSERT INTO "target_rows" VALUES(1,21,1,'{"district": "North"}',NULL,1);
INSERT INTO "target_rows" VALUES(2,1,1,'{"district": "North"}',NULL,NULL);
INSERT INTO "target_rows" VALUES(2,2,2,'{"district": "S\u00fcd"}',NULL,NULL);
INSERT INTO "target_rows" VALUES(2,3,3,'{"district": "North"}',NULL,NULL);
INSERT INTO "target_rows" VALUES(2,4,4,'{"district": "S\u00fcd"}',NULL,NULL);
CREATE TABLE target_texts (
	target_id INTEGER NOT NULL, 
	text_id INTEGER NOT NULL, 
	shuffle BIGINT NOT NULL, 
	length INTEGER NOT NULL, 
	state VARCHAR NOT NULL, 
	rejected VARCHAR, 
	label_id INTEGER, audit BOOLEAN DEFAULT 0 NOT NULL, 
	CONSTRAINT pk_target_texts PRIMARY KEY (target_id, text_id), 
	CONSTRAINT fk_target_texts_label_id FOREIGN KEY(label_id) REFERENCES labels (id), 
	CONSTRAINT fk_target_texts_target_id FOREIGN KEY(target_id) REFERENCES targets (id), 
	CONSTRAINT fk_target_texts_text_id FOREIGN KEY(text_id) REFERENCES texts (id)
);
INSERT INTO "target_texts" VALUES(1,1,801860611804048257,96,'labelled',NULL,1,0);
INSERT INTO "target_texts" VALUES(1,2,278115057724611042,76,'labelled',NULL,2,0);
INSERT INTO "target_texts" VALUES(1,3,533044697617262907,95,'labelled',NULL,3,0);
INSERT INTO "target_texts" VALUES(1,4,168897669068954769,72,'labelled',NULL,4,0);
INSERT INTO "target_texts" VALUES(1,5,1033396596312115965,92,'labelled',NULL,5,0);
INSERT INTO "target_texts" VALUES(1,6,103523709471020270,74,'labelled',NULL,6,0);
INSERT INTO "target_texts" VALUES(1,7,935510690754393434,89,'labelled',NULL,7,0);
INSERT INTO "target_texts" VALUES(1,8,139105217365101228,71,'labelled',NULL,8,0);
INSERT INTO "target_texts" VALUES(1,9,476515470234076413,92,'labelled',NULL,9,0);
INSERT INTO "target_texts" VALUES(1,10,305582767291285929,64,'labelled',NULL,10,0);
INSERT INTO "target_texts" VALUES(1,11,117911704876851747,106,'labelled',NULL,11,0);
INSERT INTO "target_texts" VALUES(1,12,234266184046039293,59,'labelled',NULL,12,0);
INSERT INTO "target_texts" VALUES(1,13,320307943704367150,26,'labelled',NULL,13,0);
INSERT INTO "target_texts" VALUES(1,14,505317241127378483,40,'open',NULL,NULL,0);
INSERT INTO "target_texts" VALUES(1,15,78556669419403010,103,'open',NULL,NULL,0);
INSERT INTO "target_texts" VALUES(1,16,180783271086720378,88,'labelled',NULL,18,1);
INSERT INTO "target_texts" VALUES(1,17,596272095135654744,81,'labelled',NULL,19,1);
INSERT INTO "target_texts" VALUES(1,18,1019264253634052392,86,'labelled',NULL,20,1);
INSERT INTO "target_texts" VALUES(1,19,751286756029030673,92,'labelled',NULL,21,1);
INSERT INTO "target_texts" VALUES(1,20,1132820475941266188,36,'labelled',NULL,22,1);
INSERT INTO "target_texts" VALUES(2,1,801860611804048257,96,'open',NULL,NULL,0);
INSERT INTO "target_texts" VALUES(2,2,278115057724611042,76,'open',NULL,NULL,0);
INSERT INTO "target_texts" VALUES(2,3,533044697617262907,95,'open',NULL,NULL,0);
INSERT INTO "target_texts" VALUES(2,4,168897669068954769,72,'open',NULL,NULL,0);
CREATE TABLE targets (
	id INTEGER NOT NULL, 
	name VARCHAR NOT NULL, 
	folded_name VARCHAR NOT NULL, 
	archived BOOLEAN NOT NULL, 
	active_run_id INTEGER, 
	created_at DATETIME NOT NULL, double_percent INTEGER DEFAULT '0' NOT NULL, reread_before INTEGER DEFAULT '0' NOT NULL, 
	CONSTRAINT pk_targets PRIMARY KEY (id), 
	CONSTRAINT fk_targets_active_run_id FOREIGN KEY(active_run_id) REFERENCES runs (id), 
	CONSTRAINT uq_targets_folded_name UNIQUE (folded_name)
);
INSERT INTO "targets" VALUES(1,'a car-free city centre','a car-free city centre',0,1,'2026-12-26 10:42:47.434431',0,0);
INSERT INTO "targets" VALUES(2,'free buses','free buses',0,NULL,'2026-12-26 10:42:48.924547',0,0);
CREATE TABLE texts (
	id INTEGER NOT NULL, 
	digest VARCHAR NOT NULL, 
	body VARCHAR NOT NULL, 
	context VARCHAR NOT NULL, 
	CONSTRAINT pk_texts PRIMARY KEY (id), 
	CONSTRAINT uq_texts_digest UNIQUE (digest)
);
INSERT INTO "texts" VALUES(1,'b20c7fa5df52b81c811c37770568b1bc','Three people were run over on Market Street last year. How many more before we get the cars out?','');
INSERT INTO "texts" VALUES(2,'3dc102be65cd9e2675bbd059675d2230','About two hundred people attended last night''s public meeting on the centre.','');
INSERT INTO "texts" VALUES(3,'765c1540ae1e93b338895ef0863ebb1a','The next town has free parking and open roads. Guess where I''ll be doing my Christmas shopping.','');
INSERT INTO "texts" VALUES(4,'2580b89003f1c9184fbbeee0adc0e4d9','Gutted that the trial ends next week and the traffic comes roaring back.','');
INSERT INTO "texts" VALUES(5,'e575cbaab480afd3965ccc65a9959cac','They tried this down the coast and quietly undid it two years later. Why repeat the mistake?','');
INSERT INTO "texts" VALUES(6,'16fca43e8d9d4ee7b6c6c63168db9357','We pay our taxes for those streets and we should be able to drive on them.','');
INSERT INTO "texts" VALUES(7,'cfb9a0445fef55afa56eb7580bceff50','Not perfect, and the signs need work, but I wouldn''t go back to the traffic for anything.','');
INSERT INTO "texts" VALUES(8,'1ee33754b734aac94a372661bd5b4a45','Great idea, I''ll just carry the new washing machine home on my bicycle.','');
INSERT INTO "texts" VALUES(9,'69cec4ba547c4fd47eeaf05449240500','As a nurse on a respiratory ward, I urge you to go ahead with the traffic ban without delay.','');
INSERT INTO "texts" VALUES(10,'43da5e865e0c1a92a607a0894b2f320d','The consultation on the car-free centre closes on Friday at 5pm.','');
INSERT INTO "texts" VALUES(11,'1a2e812240ba2234d177c950b6707bdd','The cathedral is black with exhaust soot. Taking the traffic away is the only way to save the old quarter.','');
INSERT INTO "texts" VALUES(12,'34047da6af350fd19122f611322cc026','Still making up my mind. I''d like to see the figures first.','');
INSERT INTO "texts" VALUES(13,'471f660b33c102edf9c028c454a3776b','Streets are for people 🚶🚲🌳','');
INSERT INTO "texts" VALUES(14,'7033f5a80471e334893da8b05ad105e1','Stop telling grown adults how to travel.','');
INSERT INTO "texts" VALUES(15,'11716dfe77b3702a1a33f2138b0d3b4a','I''m a plumber with 200 kg of tools. I''ve stopped taking jobs in the centre, and so has everyone I know.','');
INSERT INTO "texts" VALUES(16,'282456d5e75057aa8e17dea5a3a08675','We swapped cars at 15 mph for delivery bikes at 25 on the pavement. It was safer before.','');
INSERT INTO "texts" VALUES(17,'846624fb409e358960ea28393f9bf51a','Sensors have been installed at eight junctions to count vehicles and pedestrians.','');
INSERT INTO "texts" VALUES(18,'e2527703a1c81285f46d64fdcb93329f','Less tarmac, more trees. The centre was unbearable last summer and this plan fixes it.','');
INSERT INTO "texts" VALUES(19,'a6d1b52f990e1113d56efa6fdb42773d','I voted for this lot and I cycle most days, but shutting the whole centre is a step too far.','');
INSERT INTO "texts" VALUES(20,'fb896388ec4a30c31ac6c5b95c0bffb1','Why has my water bill gone up again?','');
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
CREATE INDEX ix_target_texts_target_id_length ON target_texts (target_id, length);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('jobs',1);
COMMIT;
