AM_CPPFLAGS = -I$(srcdir)/src -D_GNU_SOURCE -DPKGDATADIR='"$(pkgdatadir)"' $(LIBRARY_CPPFLAGS)
AM_CFLAGS = $(PROJECT_CFLAGS)
ARFLAGS = cr
LDADD = liblocklab.a $(DEPS_LIBS) $(MYSQL_LIBS)

bin_PROGRAMS = locklab
locklab_SOURCES = src/main.c

noinst_LIBRARIES = liblocklab.a
liblocklab_a_SOURCES = \
	src/model/dialect.c src/model/dialect.h \
	src/model/error.c src/model/error.h \
	src/model/event.c src/model/event.h \
	src/model/graph.c src/model/graph.h \
	src/model/graph_locks.c \
	src/model/innodb_text.c src/model/innodb_text.h \
	src/model/report.c src/model/report.h \
	src/model/result.c src/model/result.h \
	src/model/scenario.c src/model/scenario.h \
	src/model/script.c src/model/script.h \
	src/model/session.c src/model/session.h \
	src/model/setting.c src/model/setting.h \
	src/model/snapshot.c src/model/snapshot.h \
	src/model/sql.c src/model/sql.h \
	src/model/table.c src/model/table.h \
	src/model/text.c src/model/text.h \
	src/model/transcript.c src/model/transcript.h \
	src/engine/connection.c src/engine/connection.h \
	src/engine/engine.c src/engine/engine.h \
	src/engine/folder.c src/engine/folder.h \
	src/engine/innodb.h \
	src/engine/innodb_keys.c \
	src/engine/innodb_status.c \
	src/engine/interrupt.c src/engine/interrupt.h \
	src/engine/locate.c src/engine/locate.h \
	src/engine/mariadb_locks.c \
	src/engine/metadata_locks.c \
	src/engine/mysql_client.c \
	src/engine/mysql_locks.c \
	src/engine/mysql_server.c \
	src/engine/postgres.h \
	src/engine/postgres_client.c \
	src/engine/postgres_deadlock.c \
	src/engine/postgres_locks.c \
	src/engine/postgres_rows.c \
	src/engine/postgres_server.c \
	src/engine/process.c src/engine/process.h \
	src/engine/server.c src/engine/server.h \
	src/engine/template.c src/engine/template.h \
	src/store/graph_json.c \
	src/store/preferences.c src/store/preferences.h \
	src/store/progress.c \
	src/store/reports.c \
	src/store/store.c src/store/store.h \
	src/store/store_private.h \
	src/lab/lab.c src/lab/lab.h \
	src/lab/lab_private.h \
	src/lab/lookout.c \
	src/lab/player.c src/lab/player.h \
	src/lab/program.c src/lab/program.h \
	src/lab/referee.c src/lab/referee.h \
	src/lab/sessions.c \
	src/lab/variables.c src/lab/variables.h \
	src/lab/verdict.c src/lab/verdict.h \
	src/course/catalogue.c src/course/catalogue.h \
	src/course/fence.c src/course/fence.h \
	src/course/lesson.c src/course/lesson.h \
	src/course/prose.c src/course/prose.h \
	src/course/reader.c \
	src/course/recorder.c src/course/recorder.h \
	src/course/steps.c src/course/steps.h \
	src/tui/actions.c src/tui/actions.h \
	src/tui/app.c src/tui/app.h \
	src/tui/board.c src/tui/board.h \
	src/tui/chooser.c src/tui/chooser.h \
	src/tui/console.c src/tui/console.h \
	src/tui/course_menu.c src/tui/course_menu.h \
	src/tui/driver.c src/tui/driver.h \
	src/tui/editor.c src/tui/editor.h \
	src/tui/exchange.c src/tui/exchange.h \
	src/tui/input.c src/tui/input.h \
	src/tui/layout.c src/tui/layout.h \
	src/tui/pager.c src/tui/pager.h \
	src/tui/pane_lesson.c \
	src/tui/pane_locks.c \
	src/tui/pane_session.c \
	src/tui/pane_timeline.c \
	src/tui/panes.h \
	src/tui/terminal.c src/tui/terminal.h \
	src/tui/tui.c src/tui/tui.h \
	src/tui/workbench.c src/tui/workbench.h \
	src/tui/workbench_draw.c \
	src/cli/cli.c src/cli/cli.h \
	src/cli/context.c src/cli/context.h \
	src/cli/doctor.c \
	src/cli/list.c \
	src/cli/output.c src/cli/output.h \
	src/cli/reports.c \
	src/cli/run.c \
	src/cli/run_output.c src/cli/run_output.h \
	src/cli/screen.c

