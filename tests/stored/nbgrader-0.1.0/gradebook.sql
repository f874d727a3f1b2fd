BEGIN TRANSACTION;
CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL);
INSERT INTO "alembic_version" VALUES('e43177bfe90b');
CREATE TABLE assignment (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	duedate DATETIME, 
	course_id VARCHAR(128) NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (name), 
	FOREIGN KEY(course_id) REFERENCES course (id)
);
INSERT INTO "assignment" VALUES('24f5e61d78f4492a82a7c9d05009cca5','bayes',NULL,'course');
CREATE TABLE base_cell (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	notebook_id VARCHAR(32) NOT NULL, 
	type VARCHAR(50), 
	PRIMARY KEY (id), 
	UNIQUE (name, notebook_id, type), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "base_cell" VALUES('3b11dda1180447d993ac73a49e451c70','bayesgrade-prob_disease','132d889c22ac44d297ce3ee4902e5918','GradeCell');
INSERT INTO "base_cell" VALUES('987ce9fb96fb4258b4a6a17f85a6b20b','bayesgrade-update','132d889c22ac44d297ce3ee4902e5918','GradeCell');
INSERT INTO "base_cell" VALUES('433f6e6ac68543d785aa23364ad66223','bayesgrade-prob_disease_after','132d889c22ac44d297ce3ee4902e5918','GradeCell');
INSERT INTO "base_cell" VALUES('4eb4618e0e734f69bb8e89f9e707f77a','written_answer','132d889c22ac44d297ce3ee4902e5918','GradeCell');
INSERT INTO "base_cell" VALUES('16508cf6023d44848a588b329e232afc','prob_disease','132d889c22ac44d297ce3ee4902e5918','SolutionCell');
INSERT INTO "base_cell" VALUES('9e751469b3f54120ab280ac0ed71bae6','update','132d889c22ac44d297ce3ee4902e5918','SolutionCell');
INSERT INTO "base_cell" VALUES('f83495691a7d40cc981a8c9e71f5a5ab','prob_disease_after','132d889c22ac44d297ce3ee4902e5918','SolutionCell');
INSERT INTO "base_cell" VALUES('7ce22ffbdfba40da81703be0b435e54c','written_answer','132d889c22ac44d297ce3ee4902e5918','SolutionCell');
CREATE TABLE comment (
	id VARCHAR(32) NOT NULL, 
	notebook_id VARCHAR(32), 
	cell_id VARCHAR(32), 
	auto_comment TEXT, 
	manual_comment TEXT, 
	PRIMARY KEY (id), 
	UNIQUE (cell_id, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES submitted_notebook (id), 
	FOREIGN KEY(cell_id) REFERENCES base_cell (id)
);
INSERT INTO "comment" VALUES('2863d1d1c0c44dde882108c25040de5e','5ae8db6400df4c2288b19cd36839a9b7','16508cf6023d44848a588b329e232afc',NULL,NULL);
INSERT INTO "comment" VALUES('b24ca2743b3e46538abfdb66e828c4ab','5ae8db6400df4c2288b19cd36839a9b7','9e751469b3f54120ab280ac0ed71bae6',NULL,NULL);
INSERT INTO "comment" VALUES('fb3342959b574497b93e9f85cc9b83fd','5ae8db6400df4c2288b19cd36839a9b7','f83495691a7d40cc981a8c9e71f5a5ab',NULL,NULL);
INSERT INTO "comment" VALUES('f6728048af5d4ab5b104166a56ea76e4','5ae8db6400df4c2288b19cd36839a9b7','7ce22ffbdfba40da81703be0b435e54c',NULL,NULL);
CREATE TABLE course (
	id VARCHAR(128) NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (id)
);
INSERT INTO "course" VALUES('course');
INSERT INTO "course" VALUES('default_course');
CREATE TABLE grade (
	id VARCHAR(32) NOT NULL, 
	notebook_id VARCHAR(32), 
	cell_id VARCHAR(32), 
	auto_score FLOAT, 
	manual_score FLOAT, 
	extra_credit FLOAT, 
	needs_manual_grade BOOLEAN NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (cell_id, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES submitted_notebook (id), 
	FOREIGN KEY(cell_id) REFERENCES base_cell (id)
);
INSERT INTO "grade" VALUES('379b70e3454d45c5b13a84f2a62baf65','5ae8db6400df4c2288b19cd36839a9b7','3b11dda1180447d993ac73a49e451c70',3.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('e9573731843f4457936d5b67ebdce4c0','5ae8db6400df4c2288b19cd36839a9b7','987ce9fb96fb4258b4a6a17f85a6b20b',0.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('de417680a94141c1ac141074a19e2559','5ae8db6400df4c2288b19cd36839a9b7','433f6e6ac68543d785aa23364ad66223',4.0,NULL,NULL,0);
INSERT INTO "grade" VALUES('8aa11fc3c4934b7d84f182ef946e953e','5ae8db6400df4c2288b19cd36839a9b7','4eb4618e0e734f69bb8e89f9e707f77a',NULL,1.5,NULL,0);
CREATE TABLE grade_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "grade_cells" VALUES('3b11dda1180447d993ac73a49e451c70',3.0,'code');
INSERT INTO "grade_cells" VALUES('987ce9fb96fb4258b4a6a17f85a6b20b',3.0,'code');
INSERT INTO "grade_cells" VALUES('433f6e6ac68543d785aa23364ad66223',4.0,'code');
INSERT INTO "grade_cells" VALUES('4eb4618e0e734f69bb8e89f9e707f77a',2.0,'markdown');
CREATE TABLE notebook (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	assignment_id VARCHAR(32), 
	kernelspec VARCHAR(1024), 
	PRIMARY KEY (id), 
	UNIQUE (name, assignment_id), 
	FOREIGN KEY(assignment_id) REFERENCES assignment (id)
);
INSERT INTO "notebook" VALUES('132d889c22ac44d297ce3ee4902e5918','bayes','24f5e61d78f4492a82a7c9d05009cca5','{"name": "nbgrader_config.py-did-not-load-bayesgrade", "display_name": "None"}');
CREATE TABLE solution_cells (
	id VARCHAR(32) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
INSERT INTO "solution_cells" VALUES('16508cf6023d44848a588b329e232afc');
INSERT INTO "solution_cells" VALUES('9e751469b3f54120ab280ac0ed71bae6');
INSERT INTO "solution_cells" VALUES('f83495691a7d40cc981a8c9e71f5a5ab');
INSERT INTO "solution_cells" VALUES('7ce22ffbdfba40da81703be0b435e54c');
CREATE TABLE source_cell (
	id VARCHAR(32) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	locked BOOLEAN NOT NULL, 
	source TEXT, 
	checksum VARCHAR(128), 
	notebook_id VARCHAR(32), 
	PRIMARY KEY (id), 
	UNIQUE (name, notebook_id), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "source_cell" VALUES('4b098d798a484f769651180f88ef683f','prob_disease','code',0,'def prob_disease(sensitivity, prevalence, false_positive_rate):
    """P(D | +), the probability of the disease after one positive test.

    `sensitivity` is P(+ | D), `prevalence` is P(D), and `false_positive_rate` is P(+ | no D).
    Each may be any fraction strictly between 0 and 1. Be accurate to 1 part in a million.
    """
    # YOUR CODE HERE
    raise NotImplementedError()','0d7807ee67bdfe69e2af8d5480cdca1e','132d889c22ac44d297ce3ee4902e5918');
INSERT INTO "source_cell" VALUES('5081737478694f14a004be9201b085a7','bayesgrade-prob_disease','code',1,'bayesgrade.check(prob_disease)
### BEGIN HIDDEN TESTS
raise RuntimeError("Not graded: nbgrader_config.py did not load bayesgrade.")
### END HIDDEN TESTS','e11f168dd7602729b451a9dd7da679e5','132d889c22ac44d297ce3ee4902e5918');
INSERT INTO "source_cell" VALUES('1f78ae6743f7499e8442a301f9040847','update','code',0,'def update(prior, likelihood):
    """The posterior probabilities of N hypotheses, which sum to 1.

    Both arguments are arrays of length N, for any N. `prior` sums to 1, and `likelihood[i]` is
    P(data | hypothesis i). Be accurate to 1 part in a million.
    """
    # YOUR CODE HERE
    raise NotImplementedError()','f1772a79eba4c3bea4d5a46dc4419d58','132d889c22ac44d297ce3ee4902e5918');
INSERT INTO "source_cell" VALUES('47c1832bf6604f1896239d54f4add520','bayesgrade-update','code',1,'bayesgrade.check(update)
### BEGIN HIDDEN TESTS
raise RuntimeError("Not graded: nbgrader_config.py did not load bayesgrade.")
### END HIDDEN TESTS','ad691677c7e84c9dced10309c78aeea9','132d889c22ac44d297ce3ee4902e5918');
INSERT INTO "source_cell" VALUES('ecb92b1e351144038698c70ab9f6241c','prob_disease_after','code',0,'def prob_disease_after(results, sensitivity, prevalence, false_positive_rate):
    """P(D) after several independent runs of the same test.

    `results` is a list of bools, True for positive. It may be empty. `sensitivity` is P(+ | D),
    `prevalence` is P(D) before any test, and `false_positive_rate` is P(+ | no D). Each of these
    three lies strictly between 0 and 1.
    """
    # YOUR CODE HERE
    raise NotImplementedError()','144085f7f78fbac326fc0182d7d52035','132d889c22ac44d297ce3ee4902e5918');
INSERT INTO "source_cell" VALUES('c65aea92ff154a85b8456fd52d3f31b3','bayesgrade-prob_disease_after','code',1,'bayesgrade.check(prob_disease_after)
### BEGIN HIDDEN TESTS
raise RuntimeError("Not graded: nbgrader_config.py did not load bayesgrade.")
### END HIDDEN TESTS','4f53e2cb8d9a87061f1557bcb46dd970','132d889c22ac44d297ce3ee4902e5918');
INSERT INTO "source_cell" VALUES('222e7a43749541dbad49e69f50759454','written_answer','markdown',0,'YOUR ANSWER HERE','e499e253651545f9f8d69dc7ef27ccea','132d889c22ac44d297ce3ee4902e5918');
CREATE TABLE student (
	id VARCHAR(128) NOT NULL, 
	first_name VARCHAR(128), 
	last_name VARCHAR(128), 
	email VARCHAR(128), 
	lms_user_id VARCHAR(128), 
	PRIMARY KEY (id)
);
INSERT INTO "student" VALUES('student_1',NULL,NULL,NULL,NULL);
CREATE TABLE submitted_assignment (
	id VARCHAR(32) NOT NULL, 
	assignment_id VARCHAR(32), 
	student_id VARCHAR(128), 
	timestamp DATETIME, 
	extension DATETIME, 
	PRIMARY KEY (id), 
	UNIQUE (assignment_id, student_id), 
	FOREIGN KEY(assignment_id) REFERENCES assignment (id), 
	FOREIGN KEY(student_id) REFERENCES student (id)
);
INSERT INTO "submitted_assignment" VALUES('6f31486019b4497091feb19a9da21693','24f5e61d78f4492a82a7c9d05009cca5','student_1',NULL,NULL);
CREATE TABLE submitted_notebook (
	id VARCHAR(32) NOT NULL, 
	assignment_id VARCHAR(32), 
	notebook_id VARCHAR(32), 
	flagged BOOLEAN, 
	late_submission_penalty FLOAT, 
	PRIMARY KEY (id), 
	UNIQUE (notebook_id, assignment_id), 
	FOREIGN KEY(assignment_id) REFERENCES submitted_assignment (id), 
	FOREIGN KEY(notebook_id) REFERENCES notebook (id)
);
INSERT INTO "submitted_notebook" VALUES('5ae8db6400df4c2288b19cd36839a9b7','6f31486019b4497091feb19a9da21693','132d889c22ac44d297ce3ee4902e5918',0,NULL);
CREATE TABLE task_cells (
	id VARCHAR(32) NOT NULL, 
	max_score FLOAT NOT NULL, 
	cell_type VARCHAR(8) NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(id) REFERENCES base_cell (id)
);
COMMIT;
