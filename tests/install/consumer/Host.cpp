#include <lloydscope/KMeans.h>

#include <iostream>

int main() try {
    const float values[] = {0, 0, 10, 0, 0, 2, 10, 4}; // 4 rows of 2 columns
    const lloydscope::Clustering found = lloydscope::KMeans(2).cluster({values, 4, 2});
    for (const int label : found.labels())
        std::cout << label << ' ';
    std::cout << "inertia " << found.inertia() << '\n';
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
