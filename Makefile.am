AM_CPPFLAGS = -I$(srcdir)/src -D_GNU_SOURCE -DPKGDATADIR='"$(pkgdatadir)"' $(LIBRARY_CPPFLAGS)
AM_CFLAGS = $(PROJECT_CFLAGS)
ARFLAGS = cr
LDADD = liblocklab.a $(DEPS_LIBS) $(MYSQL_LIBS)

bin_PROGRAMS = locklab
locklab_SOURCES = src/main.c

if THREAD_SANITIZER
GLIB_ORDER = $(srcdir)/tests/sanitize/glib_order.c
AM_LDFLAGS = $(AM_CPPFLAGS) $(GLIB_ORDER) $$(sed -n 's/^WRAP(\(.*\));/-Wl,--wrap=\1/p' $(GLIB_ORDER))
endif

noinst_LIBRARIES = liblocklab.a
liblocklab_a_SOURCES = \
	src/model/call_text.c src/model/call_text.h \
	src/model/contents.c src/model/contents.h \
	src/model/dialect.c src/model/dialect.h \
	src/model/error.c src/model/error.h \
	src/model/event.c src/model/event.h \
	src/model/exchange.c src/model/exchange.h \
	src/model/graph.c src/model/graph.h \
	src/model/graph_locks.c \
	src/model/graph_private.h \
	src/model/graph_queue.c \
	src/model/graph_ruler.c \
	src/model/graph_scale.c src/model/graph_scale.h \
	src/model/innodb_text.c src/model/innodb_text.h \
	src/model/lanes.c src/model/lanes.h \
	src/model/listing.c src/model/listing.h \
	src/model/load.c src/model/load.h \
	src/model/markdown.c src/model/markdown.h \
	src/model/mask.c src/model/mask.h \
	src/model/pileup.c src/model/pileup.h \
	src/model/pileup_json.c src/model/pileup_json.h \
	src/model/pileup_text.c src/model/pileup_text.h \
	src/model/policy.c src/model/policy.h \
	src/model/postgres_text.c src/model/postgres_text.h \
	src/model/report.c src/model/report.h \
	src/model/result.c src/model/result.h \
	src/model/scenario.c src/model/scenario.h \
	src/model/score.c src/model/score.h \
	src/model/script.c src/model/script.h \
	src/model/session.c src/model/session.h \
	src/model/setting.c src/model/setting.h \
	src/model/shape.c src/model/shape.h \
	src/model/snapshot.c src/model/snapshot.h \
	src/model/spec.c src/model/spec.h \
	src/model/sql.c src/model/sql.h \
	src/model/table.c src/model/table.h \
	src/model/tester_table.c src/model/tester_table.h \
	src/model/text.c src/model/text.h \
	src/model/transcript.c src/model/transcript.h \
	src/model/wait_tree.c src/model/wait_tree.h \
	src/engine/baseline.c src/engine/baseline.h \
	src/engine/connection.c src/engine/connection.h \
	src/engine/engine.c src/engine/engine.h \
	src/engine/folder.c src/engine/folder.h \
	src/engine/innodb.h \
	src/engine/innodb_index.h \
	src/engine/innodb_keys.c \
	src/engine/innodb_neighbours.c \
	src/engine/innodb_records.c \
	src/engine/innodb_remote.c \
	src/engine/innodb_restore.c \
	src/engine/innodb_status.c \
	src/engine/innodb_watch.c src/engine/innodb_watch.h \
	src/engine/interrupt.c src/engine/interrupt.h \
	src/engine/locate.c src/engine/locate.h \
	src/engine/mariadb_locks.c \
	src/engine/mariadb_watch.c \
	src/engine/metadata_locks.c \
	src/engine/mysql_client.c \
	src/engine/mysql_link.c src/engine/mysql_link.h \
	src/engine/mysql_locks.c \
	src/engine/mysql_server.c \
	src/engine/mysql_watch.c \
	src/engine/postgres.h \
	src/engine/postgres_client.c \
	src/engine/postgres_deadlock.c \
	src/engine/postgres_link.c src/engine/postgres_link.h \
	src/engine/postgres_locks.c \
	src/engine/postgres_reads.c src/engine/postgres_reads.h \
	src/engine/postgres_remote.c \
	src/engine/postgres_restore.c \
	src/engine/postgres_rows.c \
	src/engine/postgres_server.c \
	src/engine/postgres_watch.c \
	src/engine/process.c src/engine/process.h \
	src/engine/scratch.c src/engine/scratch.h \
	src/engine/server.c src/engine/server.h \
	src/engine/template.c src/engine/template.h \
	src/engine/watcher.c src/engine/watcher.h \
	src/store/answers.c \
	src/store/graph_json.c \
	src/store/new_file.c src/store/new_file.h \
	src/store/preferences.c src/store/preferences.h \
	src/store/progress.c \
	src/store/recording.c src/store/recording.h \
	src/store/reports.c \
	src/store/store.c src/store/store.h \
	src/store/store_private.h \
	src/store/work.c src/store/work.h \
	src/report/cause.c src/report/cause.h \
	src/report/excerpt.c src/report/excerpt.h \
	src/report/explanation.c src/report/explanation.h \
	src/report/export.c src/report/export.h \
	src/report/format.c src/report/format.h \
	src/report/innodb_locks.c src/report/innodb_locks.h \
	src/report/innodb_report.c \
	src/report/postgres_report.c \
	src/report/replay.c src/report/replay.h \
	src/report/replay_guess.c \
	src/report/scanner.c src/report/scanner.h \
	src/report/schema.c src/report/schema.h \
	src/report/sighting.c src/report/sighting.h \
	src/report/sqlserver_report.c \
	src/report/statement.c src/report/statement.h \
	src/lab/aside.c \
	src/lab/client.c src/lab/client.h \
	src/lab/crew.c src/lab/crew.h \
	src/lab/effects.c src/lab/effects.h \
	src/lab/explore.c src/lab/explore.h \
	src/lab/frontier.c src/lab/frontier.h \
	src/lab/inspection.c src/lab/inspection.h \
	src/lab/lab.c src/lab/lab.h \
	src/lab/lab_private.h \
	src/lab/lookout.c \
	src/lab/player.c src/lab/player.h \
	src/lab/program.c src/lab/program.h \
	src/lab/referee.c src/lab/referee.h \
	src/lab/rig.c src/lab/rig.h \
	src/lab/schedule.c src/lab/schedule.h \
	src/lab/sessions.c \
	src/lab/sight.c src/lab/sight.h \
	src/lab/stage.c src/lab/stage.h \
	src/lab/stress.c src/lab/stress.h \
	src/lab/tally.c src/lab/tally.h \
	src/lab/tester.c src/lab/tester.h \
	src/lab/variables.c src/lab/variables.h \
	src/lab/verdict.c src/lab/verdict.h \
	src/course/assignment.c src/course/assignment.h \
	src/course/catalogue.c src/course/catalogue.h \
	src/course/challenge.c src/course/challenge.h \
	src/course/check.c src/course/check.h \
	src/course/comparison.c src/course/comparison.h \
	src/course/drill.c src/course/drill.h \
	src/course/fence.c src/course/fence.h \
	src/course/gradebook.c src/course/gradebook.h \
	src/course/lesson.c src/course/lesson.h \
	src/course/marker.c src/course/marker.h \
	src/course/marking.c src/course/marking.h \
	src/course/measure.c src/course/measure.h \
	src/course/outline.c src/course/outline.h \
	src/course/prose.c src/course/prose.h \
	src/course/reader.c \
	src/course/reader_blocks.c \
	src/course/reader_challenge.c \
	src/course/reader_lists.c \
	src/course/reader_private.h \
	src/course/recorder.c src/course/recorder.h \
	src/course/remark.c src/course/remark.h \
	src/course/rendition.c src/course/rendition.h \
	src/course/schedule_lesson.c src/course/schedule_lesson.h \
	src/course/sheet.c \
	src/course/source.c src/course/source.h \
	src/course/spec_lesson.c \
	src/course/spec_reader.c src/course/spec_reader.h \
	src/course/steps.c src/course/steps.h \
	src/course/student_copy.c src/course/student_copy.h \
	src/course/submission.c src/course/submission.h \
	src/course/summary.c src/course/summary.h \
	src/course/trial.c src/course/trial.h \
	src/tui/actions.c src/tui/actions.h \
	src/tui/app.c src/tui/app.h \
	src/tui/board.c src/tui/board.h \
	src/tui/browser.c src/tui/browser.h \
	src/tui/browser_actions.c \
	src/tui/browser_draw.c \
	src/tui/browser_private.h \
	src/tui/challenge_draw.c \
	src/tui/challenge_view.c src/tui/challenge_view.h \
	src/tui/chooser.c src/tui/chooser.h \
	src/tui/comparer.c src/tui/comparer.h \
	src/tui/console.c src/tui/console.h \
	src/tui/course_menu.c src/tui/course_menu.h \
	src/tui/driver.c src/tui/driver.h \
	src/tui/editor.c src/tui/editor.h \
	src/tui/explorer.c src/tui/explorer.h \
	src/tui/file_watch.c src/tui/file_watch.h \
	src/tui/glossary.c src/tui/glossary.h \
	src/tui/input.c src/tui/input.h \
	src/tui/job.c src/tui/job.h \
	src/tui/layout.c src/tui/layout.h \
	src/tui/pager.c src/tui/pager.h \
	src/tui/pane_lesson.c \
	src/tui/pane_locks.c \
	src/tui/pane_remarks.c \
	src/tui/pane_session.c \
	src/tui/pane_timeline.c \
	src/tui/panes.h \
	src/tui/policy_keys.c src/tui/policy_keys.h \
	src/tui/prompt.c src/tui/prompt.h \
	src/tui/stress_view.c src/tui/stress_view.h \
	src/tui/terminal.c src/tui/terminal.h \
	src/tui/tui.c src/tui/tui.h \
	src/tui/walk.c src/tui/walk.h \
	src/tui/watch_view.c src/tui/watch_view.h \
	src/tui/workbench.c src/tui/workbench.h \
	src/tui/workbench_course.c \
	src/tui/workbench_draw.c \
	src/tui/workbench_moment.c \
	src/tui/workbench_saving.c \
	src/cli/check.c \
	src/cli/cli.c src/cli/cli.h \
	src/cli/compare.c \
	src/cli/context.c src/cli/context.h \
	src/cli/doctor.c \
	src/cli/explain.c \
	src/cli/explore.c \
	src/cli/export.c \
	src/cli/feedback.c src/cli/feedback.h \
	src/cli/grade.c \
	src/cli/grade_output.c src/cli/grade_output.h \
	src/cli/handout.c src/cli/handout.h \
	src/cli/handout_play.c src/cli/handout_play.h \
	src/cli/list.c \
	src/cli/new.c \
	src/cli/options.c src/cli/options.h \
	src/cli/output.c src/cli/output.h \
	src/cli/remote.c src/cli/remote.h \
	src/cli/replay.c src/cli/replay.h \
	src/cli/replay_search.c src/cli/replay_search.h \
	src/cli/report_output.c src/cli/report_output.h \
	src/cli/reports.c \
	src/cli/run.c \
	src/cli/run_output.c src/cli/run_output.h \
	src/cli/run_specs.c \
	src/cli/screen.c src/cli/screen.h \
	src/cli/stress.c \
	src/cli/submit.c \
	src/cli/tally_progress.c src/cli/tally_progress.h \
	src/cli/watch.c

dist_man_MANS = man/locklab.1 man/locklab-lesson.5

bashcompletiondir = $(datadir)/bash-completion/completions
bashcompletion_DATA = data/completions/locklab
zshcompletiondir = $(datadir)/zsh/site-functions
zshcompletion_DATA = data/completions/_locklab

# Lessons and data are found by folder, so that a new one needs no line here.
install-data-local:
	cd $(srcdir) && find lessons data -type f ! -path 'data/completions/*' | while read -r file; do \
	    $(INSTALL_DATA) -D "$$file" "$(DESTDIR)$(pkgdatadir)/$$file" || exit; \
	done

# In EXTRA_DIST, a separate build folder's links to these two would be taken for them.
dist-hook:
	cp -pR $(srcdir)/lessons $(srcdir)/data $(distdir)

uninstall-local:
	rm -rf "$(DESTDIR)$(pkgdatadir)/lessons" "$(DESTDIR)$(pkgdatadir)/data"

installcheck-local:
	"$(DESTDIR)$(bindir)/locklab" list | grep -q opposite-order

BENCH_PEERS = tests/bench/by-hand.sh tests/bench/isolationtester.sh tests/bench/pgbench.sh \
	tests/bench/with-postgres.sh
FUZZ_FILES = tests/fuzz/lesson.c tests/fuzz/recording.c tests/fuzz/report.c tests/fuzz/submission.c
EXTRA_DIST = CHANGELOG.md README.md quickstart debian docs tests/answers tests/reports \
	tests/sanitize/glib_order.c tests/scenarios tests/scripts $(BENCH_PEERS) $(FUZZ_FILES)

# Tests

check_LIBRARIES = libsupport.a
libsupport_a_SOURCES = \
	tests/support/existing.c tests/support/existing.h \
	tests/support/jam.c tests/support/jam.h \
	tests/support/program.c tests/support/program.h \
	tests/support/pty.c tests/support/pty.h \
	tests/support/tmux.c tests/support/tmux.h
libsupport_a_CPPFLAGS = $(TEST_CPPFLAGS)
TEST_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/tests -DSOURCE_FOLDER='"$(abs_srcdir)"' \
	-DBUILD_FOLDER='"$(abs_builddir)"'
TEST_LDADD = libsupport.a $(LDADD)

TESTS = tests/test-screen tests/test-live tests/test-curriculum tests/test-unit
check_PROGRAMS = $(TESTS) locklab-stalling
locklab_stalling_SOURCES = $(locklab_SOURCES) tests/sanitize/stalls.c
locklab_stalling_LDFLAGS = $(AM_LDFLAGS) -Wl,--wrap=g_get_monotonic_time
tests_test_unit_SOURCES = \
	tests/unit/editor.c \
	tests/unit/graph.c \
	tests/unit/innodb_text.c \
	tests/unit/lesson.c \
	tests/unit/main.c \
	tests/unit/policy.c \
	tests/unit/report.c \
	tests/unit/script.c \
	tests/unit/spec.c \
	tests/unit/store.c \
	tests/unit/student_copy.c \
	tests/unit/submission.c \
	tests/unit/suites.h \
	tests/unit/text.c \
	tests/unit/watch.c
tests_test_unit_CPPFLAGS = $(TEST_CPPFLAGS)
tests_test_unit_LDADD = $(TEST_LDADD)
tests_test_live_SOURCES = \
	tests/live/commands.c \
	tests/live/connect.c \
	tests/live/explore.c \
	tests/live/export.c \
	tests/live/grade.c \
	tests/live/main.c \
	tests/live/replay.c \
	tests/live/servers.c \
	tests/live/stalls.c \
	tests/live/stress.c \
	tests/live/suites.h \
	tests/live/timelines.c \
	tests/live/watch.c
tests_test_live_CPPFLAGS = $(TEST_CPPFLAGS)
tests_test_live_LDADD = $(TEST_LDADD)
tests_test_curriculum_SOURCES = \
	tests/curriculum/challenges.c \
	tests/curriculum/lessons.c \
	tests/curriculum/main.c \
	tests/curriculum/suites.h
tests_test_curriculum_CPPFLAGS = $(TEST_CPPFLAGS)
tests_test_curriculum_LDADD = $(TEST_LDADD)
tests_test_screen_SOURCES = \
	tests/screen/browser.c \
	tests/screen/chance.c \
	tests/screen/consoles.c \
	tests/screen/faults.c \
	tests/screen/graph.c \
	tests/screen/lessons.c \
	tests/screen/main.c \
	tests/screen/manual.c \
	tests/screen/suites.h \
	tests/screen/teaching.c \
	tests/screen/tools.c \
	tests/screen/watch.c
tests_test_screen_CPPFLAGS = $(TEST_CPPFLAGS)
tests_test_screen_LDADD = $(TEST_LDADD)

LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh

test:
	@$(MAKE) $(AM_MAKEFLAGS) check VERBOSE=1; status=$$?; \
	$(AWK) '$$1 == ":test-result:" { n[$$2]++ } END { printf "%d passed, %d failed, %d skipped\n", \
	    n["PASS"], n["FAIL"] + n["ERROR"], n["SKIP"] }' $(TESTS:=.trs); exit $$status

EXTRA_PROGRAMS = tests/bench/bench
tests_bench_bench_SOURCES = \
	tests/bench/bench.c \
	tests/bench/classroom.c \
	tests/bench/explore.c \
	tests/bench/figures.c tests/bench/figures.h \
	tests/bench/lessons.c \
	tests/bench/reports.c \
	tests/bench/screen.c \
	tests/bench/stress.c \
	tests/bench/views.c \
	tests/bench/watch.c
tests_bench_bench_CPPFLAGS = $(TEST_CPPFLAGS)
tests_bench_bench_LDADD = $(TEST_LDADD)

bench: locklab tests/bench/bench
	tests/bench/bench $(PARTS)

# One libFuzzer program for each reader. They need clang and its sanitizer runtime.
REPORT_FUZZERS = tests/fuzz/POSTGRES tests/fuzz/INNODB tests/fuzz/SQLSERVER
FILE_FUZZERS = tests/fuzz/LESSON tests/fuzz/RECORDING tests/fuzz/SUBMISSION
FUZZ_COMPILE = clang -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
	$(TEST_CPPFLAGS) -o $@ $(srcdir)/src/model/*.c
fuzz: $(REPORT_FUZZERS) $(FILE_FUZZERS)
$(REPORT_FUZZERS): tests/fuzz/report.c liblocklab.a
	$(MKDIR_P) tests/fuzz
	$(FUZZ_COMPILE) -DFUZZ_FORMAT=$(@F)_FORMAT $(srcdir)/tests/fuzz/report.c \
	    $(srcdir)/src/report/*.c $(DEPS_LIBS) $(LIBS)

$(FILE_FUZZERS): $(FUZZ_FILES) liblocklab.a
	$(MKDIR_P) tests/fuzz
	$(FUZZ_COMPILE) $(srcdir)/tests/fuzz/$$(echo $(@F) | tr A-Z a-z).c $(srcdir)/src/course/*.c \
	    $(srcdir)/src/store/*.c $(LDADD) $(LIBS)

CLEANFILES = $(EXTRA_PROGRAMS) $(REPORT_FUZZERS) $(FILE_FUZZERS) build.log

clean-local:
	rm -rf tests/cache

distclean-local:
	for link in lessons data; do test ! -L $$link || rm $$link; done

# Lint

LINTED = $(locklab_SOURCES) $(liblocklab_a_SOURCES) $(libsupport_a_SOURCES) \
	$(tests_test_unit_SOURCES) $(tests_test_live_SOURCES) $(tests_test_curriculum_SOURCES) \
	$(tests_test_screen_SOURCES) $(tests_bench_bench_SOURCES) $(FUZZ_FILES) \
	tests/sanitize/glib_order.c tests/sanitize/stalls.c

lint: config.h
	cd $(srcdir) && clang-format --dry-run --Werror $(LINTED)
	cd $(srcdir) && shellcheck data/completions/locklab quickstart .ci/run $(BENCH_PEERS)
	cd $(srcdir) && mandoc -Tlint -Wwarning $(dist_man_MANS)
	printf '$(srcdir)/%s\n' $(LINTED) | grep '\.c$$' | \
	    xargs -P "$$(nproc)" -I FILE clang-tidy --quiet FILE -- -std=c11 -I. $(TEST_CPPFLAGS)

.PHONY: bench fuzz lint test
