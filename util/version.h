#pragma once

#define MIDSTATE_VERSION "0.1.1"
