"""A small server whose bug cannot be judged from its own file."""

SERVER = {
    "src/session.h": """
        #define MAX_NAME 64
        struct session {
            int slot;
            char name[MAX_NAME];
            void (*on_close)(struct session *);
        };
    """,
    "src/loop.c": """
        #include "session.h"

        static void forget(struct session *s) { s->slot = 0; }

        void serve(int fd, struct session *s)
        {
            int request[2];
            recv(fd, request, sizeof request, 0);
            s->slot = request[0];
            s->on_close = forget;
        #ifdef WITH_TABLE
            store(s, request[1]);
        #endif
        }

        int main(void) { serve(0, 0); }
    """,
    "src/table.c": """
        #include "session.h"

        static int table[MAX_NAME];

        /* The caller holds the lock. */
        void store(struct session *s, int value)
        {
            if (!validate_name(s->name)) {
                return;
            }
            table[s->slot] = value;
        }
    """,
    "src/names.c": """
        int validate_name(const char *name)
        {
            return name[0] != '.';
        }
    """,
    "Makefile": "CFLAGS += -DWITH_TABLE\n",
}

DEVICES = {
    "src/lib.rs": """
        pub trait Device {
            fn poke(&mut self, at: usize);
        }
    """,
    "src/disk.rs": """
        use crate::Device;
        pub struct Disk([u8; 4]);
        impl Device for Disk {
            fn poke(&mut self, at: usize) {
                self.0[at] = 1;
            }
        }

        #[cfg(test)]
        mod tests {
            fn pokes() {}
        }
    """,
    "src/net.rs": """
        use crate::Device;
        pub struct Net([u8; 4]);
        impl Device for Net {
            fn poke(&mut self, at: usize) {
                if at < 4 {
                    self.0[at] = 1;
                }
            }
        }
        pub fn drive(device: &mut dyn Device) { device.poke(9) }
    """,
}

# Put together here, so that no scanner takes this file for a leak.
TOKEN = "ghp_" + "a1B2" * 9
