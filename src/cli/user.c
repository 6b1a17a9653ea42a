#include "cli/user.h"

#include <stdlib.h>

const char *user_config_path(struct arena *arena, const char *name)
{
    const char *folder = secure_getenv("XDG_CONFIG_HOME");
    const char *home = secure_getenv("HOME");

    if (folder && *folder)
        return arena_format(arena, "%s/uncoretop/%s", folder, name);
    return home && *home ? arena_format(arena, "%s/.config/uncoretop/%s", home, name) : NULL;
}
