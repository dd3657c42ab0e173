#pragma once
#define FACTOR 6
