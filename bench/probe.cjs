// Preloaded into each measured process, which then reports its own CPU time and memory on any platform.

const fs = require('node:fs');

/** On Linux, getrusage's peak starts from that of the parent process. */
const peakKib = (fallback) =>
  process.platform === 'linux' ? Number(/VmHWM:\s*(\d+)/.exec(fs.readFileSync('/proc/self/status', 'utf8'))[1]) : fallback;

const usage = () => {
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  return { cpuMs: (userCPUTime + systemCPUTime) / 1000, rss: process.memoryUsage.rss(), peakRss: peakKib(maxRSS) * 1024 };
};

if (process.send) process.on('message', () => process.send(usage())).on('disconnect', () => process.exit());
else process.on('exit', () => fs.writeSync(3, JSON.stringify(usage())));
