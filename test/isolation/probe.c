// Makes the calls that its arguments name, and prints "ok" or the error of
// each. An address is a path, @name, or tcp:PORT or udp:PORT on loopback.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <mqueue.h>
#include <pty.h>
#include <semaphore.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/xattr.h>
#include <unistd.h>

static union {
  struct sockaddr any;
  struct sockaddr_in inet;
  struct sockaddr_un local;
} address;
static socklen_t size;

static int socket_for(const char *name, int type) {
  memset(&address, 0, sizeof address);
  if (name[0] && name[1] && name[2] && name[3] == ':') {
    address.inet = (struct sockaddr_in){.sin_family = AF_INET,
                                        .sin_port = htons(atoi(name + 4)),
                                        .sin_addr = {htonl(INADDR_LOOPBACK)}};
    size = sizeof address.inet;
    return socket(AF_INET, name[0] == 't' ? SOCK_STREAM : SOCK_DGRAM, 0);
  }
  address.local.sun_family = AF_UNIX;
  strcpy(address.local.sun_path, name);
  if (name[0] == '@')
    address.local.sun_path[0] = 0;
  size = offsetof(struct sockaddr_un, sun_path) + strlen(name);
  return socket(AF_UNIX, type, 0);
}

static long serve(const char *name, int type) {
  const int server = socket_for(name, type);
  if (bind(server, &address.any, size) < 0)
    return -1;
  listen(server, 8);
  return server;
}

// Talks to a server of its own, at the address that the server reports.
static long echo(const char *name, int type) {
  const int server = serve(name, type);
  const int client = socket_for(name, type);
  char byte = 0;
  size = sizeof address;
  if (server < 0 || getsockname(server, &address.any, &size) < 0)
    return -1;
  if (type == SOCK_DGRAM)
    return sendto(client, "x", 1, 0, &address.any, size) < 0
               ? -1
               : read(server, &byte, 1);
  if (connect(client, &address.any, size) < 0 || write(client, "x", 1) < 0)
    return -1;
  return read(accept(server, 0, 0), &byte, 1);
}

static long send_message(const char *name, int many) {
  const int client = socket_for(name, SOCK_DGRAM);
  struct iovec data = {"x", 1};
  struct mmsghdr message = {{&address, size, &data, 1}};
  return many ? sendmmsg(client, &message, 1, 0)
              : sendmsg(client, &message.msg_hdr, 0);
}

static long show(int file) {
  char text[64] = "";
  if (read(file, text, sizeof text - 1) < 0)
    return -1;
  return printf("%s:", text);
}

static long put(int file) { return file < 0 ? -1 : write(file, "new", 3); }

#define IS(name) (strcmp(call, name) == 0)

static long make(const char *call, char *a, const char *b) {
  struct stat status;
  int fd = -1;
  // clang-format off
  if (IS("read")) return (fd = open(a, O_RDONLY)) < 0 ? -1 : show(fd);
  if (IS("size")) return stat(a, &status) < 0 ? -1 : printf("%d:", (int)status.st_size);
  if (IS("write")) return put(open(a, O_WRONLY | O_CREAT | O_TRUNC, 0644));
  if (IS("append")) return put(open(a, O_WRONLY | O_APPEND | O_NONBLOCK));
  if (IS("rawwrite")) return put(syscall(SYS_openat, AT_FDCWD, a, O_WRONLY | O_TRUNC));
  if (IS("truncate")) return syscall(SYS_truncate, a, 0);
  if (IS("chmod")) return syscall(SYS_fchmodat, AT_FDCWD, a, 0600);
  if (IS("fchmod")) return fchmod(open(a, O_RDONLY), 0600);
  if (IS("chown")) return syscall(SYS_fchownat, AT_FDCWD, a, getuid(), -1, 0);
  if (IS("touch")) return syscall(SYS_utimensat, AT_FDCWD, a, NULL, 0);
  if (IS("ftouch")) return futimens(open(a, O_RDONLY), NULL);
  if (IS("xattr")) return syscall(SYS_setxattr, a, "user.probe", "x", 1, 0);
  if (IS("unlink")) return unlink(a);
  if (IS("mkdir")) return mkdir(a, 0755);
  if (IS("rename")) return rename(a, b);
  if (IS("exchange")) return renameat2(AT_FDCWD, a, AT_FDCWD, b, RENAME_EXCHANGE);
  if (IS("link")) return link(a, b);
  if (IS("symlink")) return symlink(a, b);
  if (IS("chdir")) return chdir(a);
  if (IS("exec")) return fflush(stdout), execl(a, a, (char *)0);
  if (IS("getenv")) return getenv(a) ? 0 : (errno = ENOENT, -1);
  if (IS("unsetenv")) return unsetenv(a);
  if (IS("kill")) return kill(atoi(a), SIGTERM);
  if (IS("pty")) return openpty(&fd, &fd, 0, 0, 0) < 0 ? -1 : put(open(ttyname(fd), O_WRONLY));
  if (IS("ring")) return syscall(SYS_io_uring_setup, 1, (char[120]){0});
  if (IS("shmwrite")) return put(shm_open(a, O_RDWR | O_CREAT, 0600));
  if (IS("shmread")) return (fd = shm_open(a, O_RDONLY, 0)) < 0 ? -1 : show(fd);
  if (IS("semaphore")) return sem_open(a, O_CREAT | O_EXCL, 0600, 1) ? 0 : -1;
  if (IS("queue")) return mq_open(a, O_RDWR | O_CREAT | O_EXCL, 0600, NULL);
  if (IS("segment")) return shmget(atoi(a), 64, IPC_CREAT | IPC_EXCL | 0600);
  if (IS("attach")) return (fd = shmget(atoi(a), 0, 0)) < 0 ? -1 : (long)shmat(fd, 0, 0);
  if (IS("rmid")) return shmctl(atoi(a), IPC_RMID, 0);
  if (IS("connect")) return fd = socket_for(a, SOCK_STREAM), connect(fd, &address.any, size);
  if (IS("sendto")) return fd = socket_for(a, SOCK_DGRAM), sendto(fd, "x", 1, 0, &address.any, size);
  if (IS("sendmsg") || IS("sendmmsg")) return send_message(a, IS("sendmmsg"));
  if (IS("stream")) return echo(a, SOCK_STREAM);
  if (IS("datagram")) return echo(a, SOCK_DGRAM);
  if (IS("serve")) return serve(a, SOCK_STREAM);
  // clang-format on
  if (IS("port")) {
    const int server = serve("tcp:0", SOCK_STREAM);
    getsockname(server, &address.any, &size);
    return dprintf(open(a, O_WRONLY | O_CREAT, 0644), "%d",
                   ntohs(address.inet.sin_port));
  }
  if (IS("daemon")) {
    const pid_t child = fork();
    while (child == 0)
      pause();
    return dprintf(open(a, O_WRONLY | O_CREAT, 0644), "%d", child);
  }
  abort();
}

// Each argument is CALL, CALL=A or CALL=A,B.
int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) {
    const char *call = strsep(&argv[i], "=");
    char *a = strsep(&argv[i], ",");
    const long result = make(call, a, argv[i]);
    printf("%s%s", result == -1 ? strerrorname_np(errno) : "ok",
           i + 1 < argc ? " " : "");
  }
}
