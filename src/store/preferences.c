#include "store/preferences.h"

#define GROUP "locklab"

static char *file_path(void)
{
    return g_build_filename(g_get_user_config_dir(), "locklab", "locklab.ini", NULL);
}

static GKeyFile *load(void)
{
    g_autofree char *path = file_path();
    GKeyFile *file = g_key_file_new();
    g_key_file_load_from_file(file, path, G_KEY_FILE_KEEP_COMMENTS, NULL);
    return file;
}

gboolean preferences_read_engine(Dialect *dialect)
{
    g_autoptr(GKeyFile) file = load();
    g_autofree char *name = g_key_file_get_string(file, GROUP, "engine", NULL);
    return name && dialect_parse(g_strstrip(name), dialect);
}

void preferences_save_engine(Dialect dialect)
{
    Dialect saved;
    if (preferences_read_engine(&saved) && saved == dialect)
        return;
    g_autoptr(GKeyFile) file = load();
    g_autofree char *path = file_path();
    g_autofree char *folder = g_path_get_dirname(path);
    g_key_file_set_string(file, GROUP, "engine", dialect_name(dialect));
    if (g_mkdir_with_parents(folder, 0700) == 0)
        g_key_file_save_to_file(file, path, NULL);
}
