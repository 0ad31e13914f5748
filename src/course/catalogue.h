/* The course: one folder a chapter and one file a lesson, in the order of their names. */
#pragma once

#include "course/lesson.h"

typedef struct {
    char *path;
    char *id;
    char *chapter;       /* "lock-waits" */
    char *chapter_title; /* "Lock waits" */
} CatalogueEntry;

/* Returns CatalogueEntries. It reads no lesson. */
GPtrArray *catalogue_scan(const char *lessons_folder, GError **error);

/* The path of a lesson given by its id or its file. */
char *catalogue_resolve(const GPtrArray *catalogue, const char *name, GError **error);

/* The first of these ids that is a lesson, or NULL. */
const char *catalogue_first_of(const GPtrArray *catalogue, GStrv ids);

/* The place of the lesson with this path, or -1. */
int catalogue_index(const GPtrArray *catalogue, const char *path);
