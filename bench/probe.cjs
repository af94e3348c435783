// Preloaded into each measured process, which then reports its own CPU time and memory on any platform.

const usage = () => {
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  return { cpuMs: (userCPUTime + systemCPUTime) / 1000, rss: process.memoryUsage.rss(), peakRss: maxRSS * 1024 };
};

if (process.send) process.on('message', () => process.send(usage())).on('disconnect', () => process.exit());
else process.on('exit', () => require('node:fs').writeSync(3, JSON.stringify(usage())));
