#!/bin/sh
# container.sh ROOT [SOURCE PATH ro|rw]... -- NAME=VALUE... COMMAND...
# Runs a command under an empty ROOT that shows the host's programs and the given mounts.
set -eu
root=$1
shift

bind() {
  mkdir -p "$root$(dirname "$2")"
  if [ -d "$1" ]; then mkdir -p "$root$2"; else touch "$root$2"; fi
  mount --rbind "$1" "$root$2"
  if [ "$3" = ro ]; then mount -o remount,bind,ro "$root$2"; fi
}

mount -t tmpfs root "$root"
mkdir -p "$root/tmp" "$root/root" "$root/etc"
for path in /usr /bin /sbin /lib /lib64 /dev /proc /sys /etc/alternatives /etc/ld.so.cache; do
  if [ -e $path ]; then bind $path $path rw; fi
done
mount -t tmpfs shm "$root/dev/shm"
echo 'root:x:0:0::/root:/bin/sh' >"$root/etc/passwd"
echo 'hosts: files' >"$root/etc/nsswitch.conf"
while [ "$1" != -- ]; do
  bind "$1" "$2" "$3"
  shift 3
done
shift
exec unshare --root="$root" env -i "$@"
