BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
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
INSERT INTO "collections" VALUES(1,'posts.csv','50f5054cf98f7b41e7e2fb5af32c330b',1,21,'2026-12-26 10:41:49.946719');
INSERT INTO "collections" VALUES(2,'few.csv','f6b838df07a5db6c19479b6a58899150',22,4,'2026-12-26 10:41:52.912820');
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
INSERT INTO "definitions" VALUES(1,1,1,'a car-free city centre','The author of this text supports {target}.','The author of this text opposes {target}.','','2026-12-26 10:41:49.934034');
INSERT INTO "definitions" VALUES(2,2,1,'free buses','The author of this text supports {target}.','The author of this text opposes {target}.','','2026-12-26 10:41:52.909375');
CREATE TABLE facts (
	name VARCHAR NOT NULL, 
	value JSON NOT NULL, 
	CONSTRAINT pk_facts PRIMARY KEY (name)
);
INSERT INTO "facts" VALUES('has_gpu','false');
INSERT INTO "facts" VALUES('device','"CPU (AMD EPYC, 1 threads)"');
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
INSERT INTO "jobs" VALUES(1,'train','9dad0b3cadfb48c18c25026eaba9a7b0',NULL,'done','5ccf49e4cd8a416dbc10cf87b3b68140','command-0b1674a536c742fc8192fe0c99d47bca','{"backbone": "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33", "preset": "cpu", "changes": {"seed": 0}, "pause": false, "hold_out": false, "seconds": 2.9940029999999997}','{"marks": [0.0, 0.5437885750020391, 0.5525584985890819, 0.5964081165242954, 0.6621825434271156, 0.7498817792975425, 0.8595058241355762, 0.9910546779412165, 1.0], "seconds": 42.117085846999544, "chunks": 1, "read": true}',1.0,'',NULL,'2026-12-26 10:41:58.261699','2026-12-26 10:42:43.158395');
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
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_labels PRIMARY KEY (id), 
	CONSTRAINT fk_labels_definition_id FOREIGN KEY(definition_id) REFERENCES definitions (id), 
	CONSTRAINT fk_labels_row_id FOREIGN KEY(row_id) REFERENCES rows (id), 
	CONSTRAINT fk_labels_run_id FOREIGN KEY(run_id) REFERENCES runs (id), 
	CONSTRAINT fk_labels_target_id FOREIGN KEY(target_id) REFERENCES targets (id), 
	CONSTRAINT fk_labels_text_id FOREIGN KEY(text_id) REFERENCES texts (id), 
	CONSTRAINT fk_labels_undoes_id FOREIGN KEY(undoes_id) REFERENCES labels (id), 
	CONSTRAINT uq_labels_key UNIQUE ("key")
);
INSERT INTO "labels" VALUES(1,'import:e2267d490f3d4dce:1',1,1,1,1,'label','favor','analyst',0,'','model','import',NULL,NULL,NULL,NULL,'2026-12-26 10:41:50.003287');
INSERT INTO "labels" VALUES(2,'import:e2267d490f3d4dce:2',1,1,2,2,'label','none','analyst',0,'','model','import',NULL,NULL,NULL,NULL,'2026-12-26 10:41:50.003298');
INSERT INTO "labels" VALUES(3,'import:e2267d490f3d4dce:3',1,1,3,3,'label','against','analyst',0,'','model','import',NULL,NULL,NULL,NULL,'2026-12-26 10:41:50.003300');
INSERT INTO "labels" VALUES(4,'import:e2267d490f3d4dce:4',1,1,4,4,'label','favor','analyst',0,'','model','import',NULL,NULL,NULL,NULL,'2026-12-26 10:41:50.003302');
INSERT INTO "labels" VALUES(5,'import:e2267d490f3d4dce:5',1,1,5,5,'label','against','analyst',0,'','model','import',NULL,NULL,NULL,NULL,'2026-12-26 10:41:50.003304');
INSERT INTO "labels" VALUES(6,'import:e2267d490f3d4dce:6',1,1,6,6,'label','against','analyst',0,'','model','import',NULL,NULL,NULL,NULL,'2026-12-26 10:41:50.003306');
INSERT INTO "labels" VALUES(7,'import:e2267d490f3d4dce:7',1,1,7,7,'label','favor','analyst',0,'','model','import',NULL,NULL,NULL,NULL,'2026-12-26 10:41:50.003307');
INSERT INTO "labels" VALUES(8,'import:e2267d490f3d4dce:8',1,1,8,8,'label','against','analyst',0,'','model','import',NULL,NULL,NULL,NULL,'2026-12-26 10:41:50.003309');
INSERT INTO "labels" VALUES(9,'import:e2267d490f3d4dce:9',1,1,9,9,'label','favor','analyst',0,'','model','import',NULL,NULL,NULL,NULL,'2026-12-26 10:41:50.003310');
INSERT INTO "labels" VALUES(10,'import:e2267d490f3d4dce:10',1,1,10,10,'label','none','analyst',0,'','model','import',NULL,NULL,NULL,NULL,'2026-12-26 10:41:50.003311');
INSERT INTO "labels" VALUES(11,'import:e2267d490f3d4dce:11',1,1,11,11,'label','favor','analyst',0,'','model','import',NULL,NULL,NULL,NULL,'2026-12-26 10:41:50.003312');
INSERT INTO "labels" VALUES(12,'import:e2267d490f3d4dce:12',1,1,12,12,'label','none','analyst',0,'','model','import',NULL,NULL,NULL,NULL,'2026-12-26 10:41:50.003314');
INSERT INTO "labels" VALUES(13,'a928c2496c2c4686b844063695ad8536:13',1,1,13,NULL,'label','none','analyst',0,'','model','search',NULL,NULL,'a928c2496c2c4686b844063695ad8536',NULL,'2026-12-26 10:41:54.663085');
INSERT INTO "labels" VALUES(14,'e2af4f75eeb34c0d985c4939446a7ebf:1',1,1,1,NULL,'clear',NULL,'analyst',0,'','model','search',NULL,NULL,'e2af4f75eeb34c0d985c4939446a7ebf',NULL,'2026-12-26 10:41:54.690995');
INSERT INTO "labels" VALUES(15,'e2af4f75eeb34c0d985c4939446a7ebf:14',1,1,14,NULL,'clear',NULL,'analyst',0,'','model','search',NULL,NULL,'e2af4f75eeb34c0d985c4939446a7ebf',NULL,'2026-12-26 10:41:54.691009');
INSERT INTO "labels" VALUES(16,'undo:e2af4f75eeb34c0d985c4939446a7ebf:1',1,1,1,NULL,'undo',NULL,'analyst',0,'','model','search',NULL,NULL,NULL,14,'2026-12-26 10:41:54.709504');
INSERT INTO "labels" VALUES(17,'undo:e2af4f75eeb34c0d985c4939446a7ebf:14',1,1,14,NULL,'undo',NULL,'analyst',0,'','model','search',NULL,NULL,NULL,15,'2026-12-26 10:41:54.709517');
CREATE TABLE losses (
	id INTEGER NOT NULL, 
	run_id INTEGER NOT NULL, 
	round INTEGER NOT NULL, 
	fraction DOUBLE NOT NULL, 
	terms JSON NOT NULL, 
	CONSTRAINT pk_losses PRIMARY KEY (id), 
	CONSTRAINT fk_losses_run_id FOREIGN KEY(run_id) REFERENCES runs (id)
);
INSERT INTO "losses" VALUES(1,1,0,0.1,'{"supervised": 1.2264764308929443, "contrastive": 2.687791109085083}');
INSERT INTO "losses" VALUES(2,1,0,1.0,'{"supervised": 0.9016904433568319, "contrastive": 2.4218981795840793}');
INSERT INTO "losses" VALUES(3,1,1,1.0,'{"supervised": 1.2048054933547974, "self_training": 0.8280331492424011, "consistency": 0.5117990374565125, "contrastive": 2.79799747467041}');
INSERT INTO "losses" VALUES(4,1,2,1.0,'{"supervised": 1.1969736814498901, "self_training": 0.6780551671981812, "consistency": 0.5670778751373291, "contrastive": 2.8361237049102783}');
INSERT INTO "losses" VALUES(5,1,3,1.0,'{"supervised": 1.1884469985961914, "self_training": 0.5670928955078125, "consistency": 0.8840950131416321, "contrastive": 2.934290885925293}');
INSERT INTO "losses" VALUES(6,1,4,1.0,'{"supervised": 1.179310917854309, "self_training": 0.5457509756088257, "consistency": 0.815391480922699, "contrastive": 2.9824860095977783}');
INSERT INTO "losses" VALUES(7,1,5,1.0,'{"supervised": 1.2144343852996826, "self_training": 0.5353421568870544, "consistency": 0.7965715527534485, "contrastive": 3.0052332878112793}');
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
INSERT INTO "predictions" VALUES(2,1,6,1.51808917522430419921e-01,3.15109223127365112304e-01,5.33081829547882080078e-01,'none',5.33081829547882080078e-01);
INSERT INTO "predictions" VALUES(2,1,11,6.88527226448059082031e-01,2.10698485374450683593e-01,1.00774236023426055908e-01,'favor',6.88527226448059082031e-01);
INSERT INTO "predictions" VALUES(2,1,8,2.14670628309249877929e-01,1.06342688202857971191e-01,0.678986668586731,'none',0.678986668586731);
INSERT INTO "predictions" VALUES(2,1,4,2.11377978324890136718e-01,1.23326987028121948242e-01,6.65295064449310302734e-01,'none',6.65295064449310302734e-01);
INSERT INTO "predictions" VALUES(2,1,12,6.15269765257835388183e-02,4.64517138898372650146e-02,8.92021358013153076171e-01,'none',8.92021358013153076171e-01);
INSERT INTO "predictions" VALUES(2,1,2,2.65385359525680541992e-01,1.16111494600772857666e-01,6.18503153324127197265e-01,'none',6.18503153324127197265e-01);
INSERT INTO "predictions" VALUES(2,1,10,6.19413197040557861328e-01,7.1478970348834991455e-02,3.0910778045654296875e-01,'favor',6.19413197040557861328e-01);
INSERT INTO "predictions" VALUES(2,1,13,1.65379181504249572753e-01,1.81971251964569091796e-01,6.52649581432342529296e-01,'none',6.52649581432342529296e-01);
INSERT INTO "predictions" VALUES(2,1,9,0.571480929851532,1.04213260114192962646e-01,3.24305832386016845703e-01,'favor',0.571480929851532);
INSERT INTO "predictions" VALUES(2,1,3,8.60559642314910888671e-01,2.9858196154236793518e-02,1.09582193195819854736e-01,'favor',8.60559642314910888671e-01);
INSERT INTO "predictions" VALUES(2,1,1,2.96144127845764160156e-01,5.57560503482818603515e-01,1.4629535377025604248e-01,'against',5.57560503482818603515e-01);
INSERT INTO "predictions" VALUES(2,1,7,4.49428349733352661132e-01,1.17120079696178436279e-01,4.33451563119888305664e-01,'favor',4.49428349733352661132e-01);
INSERT INTO "predictions" VALUES(2,1,5,7.84788876771926879882e-02,9.82948541641235351562e-02,0.823226273059845,'none',0.823226273059845);
INSERT INTO "predictions" VALUES(2,1,15,2.64258354902267456054e-01,1.68386399745941162109e-01,0.567355215549469,'none',0.567355215549469);
INSERT INTO "predictions" VALUES(2,1,16,1.96936562657356262207e-01,8.56564044952392578125e-02,7.17407107353210449218e-01,'none',7.17407107353210449218e-01);
INSERT INTO "predictions" VALUES(2,1,14,1.18126474320888519287e-01,0.0989646464586258,7.82908797264099121093e-01,'none',7.82908797264099121093e-01);
INSERT INTO "predictions" VALUES(2,1,17,2.6225140690803527832e-01,0.0935426726937294,6.44205927848815917968e-01,'none',6.44205927848815917968e-01);
INSERT INTO "predictions" VALUES(2,1,19,1.53101965785026550292e-01,0.672217845916748,1.74680113792419433593e-01,'against',0.672217845916748);
INSERT INTO "predictions" VALUES(2,1,18,7.88878798484802246093e-01,0.0980035737156868,1.13117694854736328125e-01,'favor',7.88878798484802246093e-01);
INSERT INTO "predictions" VALUES(2,1,20,4.95053976774215698242e-02,9.06236767768859863281e-02,8.5987091064453125e-01,'none',8.5987091064453125e-01);
INSERT INTO "predictions" VALUES(1,1,15,1.47469311952590942382e-01,5.23610055446624755859e-01,3.28920632600784301757e-01,'against',5.23610055446624755859e-01);
INSERT INTO "predictions" VALUES(1,1,16,2.34966322779655456542e-01,2.14866101741790771484e-01,5.50167560577392578125e-01,'none',5.50167560577392578125e-01);
INSERT INTO "predictions" VALUES(1,1,14,1.91238567233085632324e-01,1.86595708131790161132e-01,6.2216573953628540039e-01,'none',6.2216573953628540039e-01);
INSERT INTO "predictions" VALUES(1,1,17,1.58904537558555603027e-01,1.73975378274917602539e-01,0.667120099067688,'none',0.667120099067688);
INSERT INTO "predictions" VALUES(1,1,19,3.02964538335800170898e-01,5.13413786888122558593e-01,1.83621689677238464355e-01,'against',5.13413786888122558593e-01);
INSERT INTO "predictions" VALUES(1,1,18,6.01758837699890136718e-01,2.47662931680679321289e-01,1.50578215718269348144e-01,'favor',6.01758837699890136718e-01);
INSERT INTO "predictions" VALUES(1,1,20,1.36199727654457092285e-01,2.90820479393005371093e-01,5.72979807853698730468e-01,'none',5.72979807853698730468e-01);
INSERT INTO "predictions" VALUES(1,1,6,2.4576695263385772705e-01,4.87345844507217407226e-01,2.6688721776008605957e-01,'against',4.87345844507217407226e-01);
INSERT INTO "predictions" VALUES(1,1,11,7.45292007923126220703e-01,1.69937461614608764648e-01,8.4770545363426208496e-02,'favor',7.45292007923126220703e-01);
INSERT INTO "predictions" VALUES(1,1,8,1.66818186640739440917e-01,5.22581040859222412109e-01,3.10600757598876953125e-01,'against',5.22581040859222412109e-01);
INSERT INTO "predictions" VALUES(1,1,4,4.96370255947113037109e-01,1.663897782564163208e-01,3.37239950895309448242e-01,'favor',4.96370255947113037109e-01);
INSERT INTO "predictions" VALUES(1,1,12,9.73266512155532836914e-02,0.193714901804924,7.08958446979522705078e-01,'none',7.08958446979522705078e-01);
INSERT INTO "predictions" VALUES(1,1,2,8.74088555574417114257e-02,1.86464950442314147949e-01,7.26126194000244140625e-01,'none',7.26126194000244140625e-01);
INSERT INTO "predictions" VALUES(1,1,10,2.23545700311660766601e-01,1.33097440004348754882e-01,6.43356859683990478515e-01,'none',6.43356859683990478515e-01);
INSERT INTO "predictions" VALUES(1,1,13,1.45373895764350891113e-01,1.85263708233833312988e-01,6.69362366199493408203e-01,'none',6.69362366199493408203e-01);
INSERT INTO "predictions" VALUES(1,1,9,6.75530135631561279296e-01,2.08424270153045654296e-01,1.16045594215393066406e-01,'favor',6.75530135631561279296e-01);
INSERT INTO "predictions" VALUES(1,1,3,5.40588080883026123046e-01,2.67723053693771362304e-01,1.91688880324363708496e-01,'favor',5.40588080883026123046e-01);
INSERT INTO "predictions" VALUES(1,1,1,6.35321199893951416015e-01,2.06823199987411499023e-01,1.5785560011863708496e-01,'favor',6.35321199893951416015e-01);
INSERT INTO "predictions" VALUES(1,1,7,7.85599470138549804687e-01,1.08831599354743957519e-01,1.05568937957286834716e-01,'favor',7.85599470138549804687e-01);
INSERT INTO "predictions" VALUES(1,1,5,1.49598523974418640136e-01,0.354158878326416,4.96242612600326538085e-01,'none',4.96242612600326538085e-01);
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
INSERT INTO "pseudo_labels" VALUES(1,1,15,1,'none','against','none',1.47469311952590942382e-01,5.23610055446624755859e-01,3.28920632600784301757e-01,'against',5.23610055446624755859e-01);
INSERT INTO "pseudo_labels" VALUES(1,1,16,4,'none','none','none',2.34966322779655456542e-01,2.14866101741790771484e-01,5.50167560577392578125e-01,'none',5.50167560577392578125e-01);
INSERT INTO "pseudo_labels" VALUES(1,1,14,2,'none','none','none',1.91238567233085632324e-01,1.86595708131790161132e-01,6.2216573953628540039e-01,'none',6.2216573953628540039e-01);
INSERT INTO "pseudo_labels" VALUES(1,1,17,1,'none','none','none',1.58904537558555603027e-01,1.73975378274917602539e-01,0.667120099067688,'none',0.667120099067688);
INSERT INTO "pseudo_labels" VALUES(1,1,19,3,'against','against','favor',3.02964538335800170898e-01,5.13413786888122558593e-01,1.83621689677238464355e-01,'against',5.13413786888122558593e-01);
INSERT INTO "pseudo_labels" VALUES(1,1,18,1,'favor','favor','favor',6.01758837699890136718e-01,2.47662931680679321289e-01,1.50578215718269348144e-01,'favor',6.01758837699890136718e-01);
INSERT INTO "pseudo_labels" VALUES(1,1,20,3,'none','none','against',1.36199727654457092285e-01,2.90820479393005371093e-01,5.72979807853698730468e-01,'none',5.72979807853698730468e-01);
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
INSERT INTO "runs" VALUES(1,'77f069cff4ba40c4aab167214a798639','stcc','stcc-1','MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33','262ae02f29173eec1c250f90804dc7edc677dcff','{"seed": 0, "rounds": 5, "pool_size": 1000, "contrastive": true, "self_training": true, "consistency": true, "curriculum": true, "correction": true, "head": "entailment", "whole_model": false, "trainable_layers": 1, "learning_rate": 0.0003, "epochs": 1, "teacher_epochs": 10, "batch_size": 32, "lambda_consistency": 1.0, "lambda_contrastive": 0.2, "temperature": 0.3}','CPU (AMD EPYC, 1 threads)',0,5,1,1,'2026-12-26 10:41:58.273133');
INSERT INTO "runs" VALUES(2,'zero-shot:1:fe1c63cb5807e1d55b5b','zero-shot','zero-shot','MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33','262ae02f29173eec1c250f90804dc7edc677dcff','{}',NULL,0,NULL,0,NULL,'2026-12-26 10:42:28.413155');
CREATE TABLE target_rows (
	target_id INTEGER NOT NULL, 
	row_id INTEGER NOT NULL, 
	text_id INTEGER NOT NULL, 
	extra JSON NOT NULL, 
	label_id INTEGER, 
	CONSTRAINT pk_target_rows PRIMARY KEY (target_id, row_id), 
	CONSTRAINT fk_target_rows_label_id FOREIGN KEY(label_id) REFERENCES labels (id), 
	CONSTRAINT fk_target_rows_row_id FOREIGN KEY(row_id) REFERENCES rows (id), 
	CONSTRAINT fk_target_rows_target_id FOREIGN KEY(target_id) REFERENCES targets (id), 
	CONSTRAINT fk_target_rows_text_id FOREIGN KEY(text_id) REFERENCES texts (id)
);
INSERT INTO "target_rows" VALUES(1,1,1,'{"district": "North"}',1);
INSERT INTO "target_rows" VALUES(1,2,2,'{"district": "S\u00fcd"}',2);
INSERT INTO "target_rows" VALUES(1,3,3,'{"district": "North"}',3);
INSERT INTO "target_rows" VALUES(1,4,4,'{"district": "S\u00fcd"}',4);
INSERT INTO "target_rows" VALUES(1,5,5,'{"district": "North"}',5);
INSERT INTO "target_rows" VALUES(1,6,6,'{"district": "S\u00fcd"}',6);
INSERT INTO "target_rows" VALUES(1,7,7,'{"district": "North"}',7);
INSERT INTO "target_rows" VALUES(1,8,8,'{"district": "S\u00fcd"}',8);
INSERT INTO "target_rows" VALUES(1,9,9,'{"district": "North"}',9);
INSERT INTO "target_rows" VALUES(1,10,10,'{"district": "S\u00fcd"}',10);
INSERT INTO "target_rows" VALUES(1,11,11,'{"district": "North"}',11);
INSERT INTO "target_rows" VALUES(1,12,12,'{"district": "S\u00fcd"}',12);
INSERT INTO "target_rows" VALUES(1,13,13,'{"district": "North"}',NULL);
INSERT INTO "target_rows" VALUES(1,14,14,'{"district": "S\u00fcd"}',NULL);
INSERT INTO "target_rows" VALUES(1,15,15,'{"district": "North"}',NULL);
INSERT INTO "target_rows" VALUES(1,16,16,'{"district": "S\u00fcd"}',NULL);
INSERT INTO "target_rows" VALUES(1,17,17,'{"district": "North"}',NULL);
INSERT INTO "target_rows" VALUES(1,18,18,'{"district": "S\u00fcd"}',NULL);
INSERT INTO "target_rows" VALUES(1,19,19,'{"district": "North"}',NULL);
INSERT INTO "target_rows" VALUES(1,20,20,'{"district": "S\u00fcd"}',NULL);
INSERT INTO "target_rows" VALUES(1,21,1,'{"district": "North"}',NULL);
INSERT INTO "target_rows" VALUES(2,1,1,'{"district": "North"}',NULL);
INSERT INTO "target_rows" VALUES(2,2,2,'{"district": "S\u00fcd"}',NULL);
INSERT INTO "target_rows" VALUES(2,3,3,'{"district": "North"}',NULL);
INSERT INTO "target_rows" VALUES(2,4,4,'{"district": "S\u00fcd"}',NULL);
CREATE TABLE target_texts (
	target_id INTEGER NOT NULL, 
	text_id INTEGER NOT NULL, 
	shuffle BIGINT NOT NULL, 
	length INTEGER NOT NULL, 
	state VARCHAR NOT NULL, 
	rejected VARCHAR, 
	label_id INTEGER, 
	CONSTRAINT pk_target_texts PRIMARY KEY (target_id, text_id), 
	CONSTRAINT fk_target_texts_label_id FOREIGN KEY(label_id) REFERENCES labels (id), 
	CONSTRAINT fk_target_texts_target_id FOREIGN KEY(target_id) REFERENCES targets (id), 
	CONSTRAINT fk_target_texts_text_id FOREIGN KEY(text_id) REFERENCES texts (id)
);
INSERT INTO "target_texts" VALUES(1,1,801860611804048257,96,'labelled',NULL,1);
INSERT INTO "target_texts" VALUES(1,2,278115057724611042,76,'labelled',NULL,2);
INSERT INTO "target_texts" VALUES(1,3,533044697617262907,95,'labelled',NULL,3);
INSERT INTO "target_texts" VALUES(1,4,168897669068954769,72,'labelled',NULL,4);
INSERT INTO "target_texts" VALUES(1,5,1033396596312115965,92,'labelled',NULL,5);
INSERT INTO "target_texts" VALUES(1,6,103523709471020270,74,'labelled',NULL,6);
INSERT INTO "target_texts" VALUES(1,7,935510690754393434,89,'labelled',NULL,7);
INSERT INTO "target_texts" VALUES(1,8,139105217365101228,71,'labelled',NULL,8);
INSERT INTO "target_texts" VALUES(1,9,476515470234076413,92,'labelled',NULL,9);
INSERT INTO "target_texts" VALUES(1,10,305582767291285929,64,'labelled',NULL,10);
INSERT INTO "target_texts" VALUES(1,11,117911704876851747,106,'labelled',NULL,11);
INSERT INTO "target_texts" VALUES(1,12,234266184046039293,59,'labelled',NULL,12);
INSERT INTO "target_texts" VALUES(1,13,320307943704367150,26,'labelled',NULL,13);
INSERT INTO "target_texts" VALUES(1,14,505317241127378483,40,'open',NULL,NULL);
INSERT INTO "target_texts" VALUES(1,15,78556669419403010,103,'open',NULL,NULL);
INSERT INTO "target_texts" VALUES(1,16,180783271086720378,88,'open',NULL,NULL);
INSERT INTO "target_texts" VALUES(1,17,596272095135654744,81,'open',NULL,NULL);
INSERT INTO "target_texts" VALUES(1,18,1019264253634052392,86,'open',NULL,NULL);
INSERT INTO "target_texts" VALUES(1,19,751286756029030673,92,'open',NULL,NULL);
INSERT INTO "target_texts" VALUES(1,20,1132820475941266188,36,'open',NULL,NULL);
INSERT INTO "target_texts" VALUES(2,1,801860611804048257,96,'open',NULL,NULL);
INSERT INTO "target_texts" VALUES(2,2,278115057724611042,76,'open',NULL,NULL);
INSERT INTO "target_texts" VALUES(2,3,533044697617262907,95,'open',NULL,NULL);
INSERT INTO "target_texts" VALUES(2,4,168897669068954769,72,'open',NULL,NULL);
CREATE TABLE targets (
	id INTEGER NOT NULL, 
	name VARCHAR NOT NULL, 
	folded_name VARCHAR NOT NULL, 
	archived BOOLEAN NOT NULL, 
	active_run_id INTEGER, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_targets PRIMARY KEY (id), 
	CONSTRAINT fk_targets_active_run_id FOREIGN KEY(active_run_id) REFERENCES runs (id), 
	CONSTRAINT uq_targets_folded_name UNIQUE (folded_name)
);
INSERT INTO "targets" VALUES(1,'a car-free city centre','a car-free city centre',0,1,'2026-12-26 10:41:49.932621');
INSERT INTO "targets" VALUES(2,'free buses','free buses',0,NULL,'2026-12-26 10:41:52.907946');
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
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('jobs',1);
COMMIT;
