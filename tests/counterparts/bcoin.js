// bcoin as a regtest node in memory, with RPC on loopback. Its peer-to-peer side is never opened.
// The one argument is JSON; tests/e2e/harness/counterparts.py gives it.
'use strict';

process.env.NODE_BACKEND = 'js';
// Nothing goes to disk, so bcoin's native database is not built.
require.cache[require.resolve('leveldown')] = { exports: {}, loaded: true };

const FullNode = require('bcoin/lib/node/fullnode');

// `prepare(node)` may fill the chain and the mempool while blocks are still free to mine.
async function serve(prepare = async () => {}) {
  const settings = JSON.parse(process.argv[2]);
  const node = new FullNode({
    network: 'regtest',
    memory: true,
    workers: false,
    listen: false,
    httpHost: '127.0.0.1',
    apiKey: settings.password,
    coinbaseAddress: [settings.address],
    logConsole: true,
    logLevel: 'warning',
  });
  node.http.config.port = settings.port; // its own option would take 0 to mean the default
  node.on('error', (error) => console.error(error.message));
  await node.open();

  while (node.chain.height < settings.height) await node.chain.add(await node.miner.mineBlock());
  await prepare(node);
  // At regtest's own target, every second hash is a block.
  node.chain.getTarget = async () => parseInt(settings.bits, 16);

  console.log('listening on', node.http.address().port);
  process.stdin.on('end', () => process.exit()).resume();
}

module.exports = { serve };
if (require.main === module) serve();
